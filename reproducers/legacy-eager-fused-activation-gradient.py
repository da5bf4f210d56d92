# In eager mode the backward pass lacks tensors or attributes that it needs, and raises.
# fused_elemwise_add_activation, grad check, eager path, float64, cpu: raised RuntimeError:
# (PreconditionNotMet) Tensor's dimension is out of bound.Tensor's dimension must be equal or ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_fused_arithmetic.py::TestFusedAddActivation::test[witness-legacy-eager-fused-activation-gradient]

import numpy as np
import paddle

x = paddle.to_tensor(np.array(1.0), stop_gradient=False)
y = paddle.to_tensor(np.array(2.0), stop_gradient=False)
results = {
    "Out": [paddle.base.framework._create_tensor()],
    "IntermediateOut": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("fused_elemwise_add_activation", {"X": [x], "Y": [y]}, results, {"functor_list": ["relu", "elementwise_add"], "save_intermediate_out": True})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
out.backward(paddle.to_tensor(np.array(1.0)))
print(x.grad, y.grad)
