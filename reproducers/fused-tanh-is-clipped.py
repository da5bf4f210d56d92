# Its tanh and its sigmoid clip the argument, so they stay 4.5e-6 and 2.3e-6 below 1.
# fused_elemwise_activation, output check, eager path, float64, cpu: wrong Out and IntermediateOut.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_fused_arithmetic.py::TestFusedActivation::test[witness-fused-tanh-is-clipped]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-6.0]))
y = paddle.to_tensor(np.array([10.0]))
results = {
    "Out": [paddle.base.framework._create_tensor()],
    "IntermediateOut": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("fused_elemwise_activation", {"X": [x], "Y": [y]}, results, {"functor_list": ["elementwise_mul", "tanh"], "save_intermediate_out": True})
results = paddle.utils.flatten(list(results.values()))
out, intermediate_out = results[0], results[1]
expected = np.array([-5.999999975266157])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=0)
expected = np.array([0.9999999958776927])
np.testing.assert_allclose(intermediate_out.numpy(), expected, rtol=1.1e-07, atol=0)
