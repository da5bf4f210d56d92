# Where x is broadcast, the double gradient disagrees with differences of the gradient. Paddle 3 is
# right.
# elementwise_div, grad2 check, eager path, float64, cpu: wrong gradient of X and gradient of Y. It
# is the gradient of the gradient.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_arithmetic.py::TestDivide::test[witness-divide-double-gradient-of-broadcast]

import numpy as np
import paddle

x_values = np.array([[1.0]])
y_values = np.array([2.0, 4.0])
gradient_of_x_grad = np.array([[1.0]])
gradient_of_y_grad = np.array([3.0, -2.0])
x = paddle.to_tensor(x_values, stop_gradient=False)
y = paddle.to_tensor(y_values, stop_gradient=False)
cotangent_of_out = paddle.to_tensor(np.array([[1.0, 3.0]]), stop_gradient=False)
out = paddle.divide(x, y)
[gradient_of_x, gradient_of_y] = paddle.grad([out], [x, y], [cotangent_of_out], create_graph=True)
paddle.autograd.backward([gradient_of_x, gradient_of_y], [paddle.to_tensor(gradient_of_x_grad), paddle.to_tensor(gradient_of_y_grad)])

def forward(x_values):
    x = paddle.to_tensor(x_values, stop_gradient=False)
    y = paddle.to_tensor(np.array([2.0, 4.0]), stop_gradient=False)
    out = paddle.divide(x, y)
    [gradient_of_x, gradient_of_y] = paddle.grad([out], [x, y], [cotangent_of_out], create_graph=True)
    return np.concatenate([gradient_of_x.numpy(), gradient_of_y.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 1, i).reshape([1, 1]) for i in [0]]  # central differences
expected = [np.vdot(np.concatenate([gradient_of_x_grad, gradient_of_y_grad], axis=None), forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.00087)

def forward(y_values):
    x = paddle.to_tensor(np.array([[1.0]]), stop_gradient=False)
    y = paddle.to_tensor(y_values, stop_gradient=False)
    out = paddle.divide(x, y)
    [gradient_of_x, gradient_of_y] = paddle.grad([out], [x, y], [cotangent_of_out], create_graph=True)
    return np.concatenate([gradient_of_x.numpy(), gradient_of_y.numpy()], axis=None)

steps = [2e-06 * np.eye(1, 2, i).reshape([2]) for i in [0]]  # central differences
expected = [np.vdot(np.concatenate([gradient_of_x_grad, gradient_of_y_grad], axis=None), forward(y_values + h) - forward(y_values - h)) / 4e-06 for h in steps]
np.testing.assert_allclose(y.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.00075)
