# With a threshold of 0 it is the identity, but its gradient at 0 is 0.
# hard_shrink, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_rectifiers.py::TestHardShrink::test[witness-hardshrink-gradient-without-threshold]

import numpy as np
import paddle

x_values = np.array([0.0])
out_grad = np.array([1.0])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle.nn.functional.hardshrink(x, threshold=0.0)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.nn.functional.hardshrink(x, threshold=0.0)
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)
