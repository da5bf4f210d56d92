# The legacy operator has an axis, but grad_add and the gradients of maximum and minimum line Y up
# with the last axes.
# elementwise_max, grad check, eager path, float64, cpu: raised ValueError: (InvalidArgument)
# Broadcast dimension mismatch. Operands could not be broadcast together with the ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_selection.py::TestMaximumAtAnAxis::test[witness-kernel-does-not-get-axis]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0]).reshape([2, 3, 2]), stop_gradient=False)
y = paddle.to_tensor(np.array([4.5, 1.0, 2.0]), stop_gradient=False)
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("elementwise_max", {"X": [x], "Y": [y]}, results, {"axis": 1})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
out.backward(paddle.to_tensor(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0, 3.0, -2.0, 0.5, 2.0]).reshape([2, 3, 2])))
print(x.grad, y.grad)
