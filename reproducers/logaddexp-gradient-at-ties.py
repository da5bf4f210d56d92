# Where x equals y, all of the gradient goes to one of them, though the function is smooth.
# api.logaddexp, grad check, eager path, float64, cpu: wrong gradient of X and gradient of Y.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_binary_functions.py::TestLogAddExp::test[witness-logaddexp-gradient-at-ties]

import numpy as np
import paddle

x_values = np.array([0.1])
y_values = np.array([0.1])
out_grad = np.array([1.0])
x = paddle.to_tensor(x_values, stop_gradient=False)
y = paddle.to_tensor(y_values, stop_gradient=False)
out = paddle.logaddexp(x=x, y=y)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    y = paddle.to_tensor(np.array([0.1]))
    out = paddle.logaddexp(x=x, y=y)
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.0005)

def forward(y_values):
    x = paddle.to_tensor(np.array([0.1]))
    y = paddle.to_tensor(y_values)
    out = paddle.logaddexp(x=x, y=y)
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(y_values + h) - forward(y_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(y.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.0005)
