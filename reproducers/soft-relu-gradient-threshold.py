# The gradient compares the output with the threshold, not x: it is not 0 below -threshold, where
# the function is constant, and it is 0 just under +threshold.
# soft_relu, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_activations.py::TestSoftRelu::test[witness-soft-relu-gradient-threshold]

import numpy as np
import paddle

x_values = np.array([-2.1382414811819643])
out_grad = np.array([1.0])
x = paddle.to_tensor(x_values, stop_gradient=False)
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("soft_relu", {"X": [x]}, results, {"threshold": 2.0})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    results = {"Out": [paddle.base.framework._create_tensor()]}
    paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("soft_relu", {"X": [x]}, results, {"threshold": 2.0})
    results = paddle.utils.flatten(list(results.values()))
    out = results[0]
    return out.numpy()

steps = [2e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 4e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.00012)
