# At 0, the gradient of the gradient is 0, and should be -3.29.
# api.sinc, grad2 check, eager path, float64, cpu: wrong gradient of x. It is the gradient of the
# gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_trigonometry.py::TestSinc::test[witness-sinc-second-order-at-zero]

import numpy as np
import paddle

x_values = np.array([0.0])
gradient_of_x_grad = np.array([1.0])
x = paddle.to_tensor(x_values, stop_gradient=False)
cotangent_of_out = paddle.to_tensor(np.array([1.0]), stop_gradient=False)
out = paddle.sinc(x=x)
[gradient_of_x] = paddle.grad([out], [x], [cotangent_of_out], create_graph=True)
gradient_of_x.backward(paddle.to_tensor(gradient_of_x_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values, stop_gradient=False)
    out = paddle.sinc(x=x)
    [gradient_of_x] = paddle.grad([out], [x], [cotangent_of_out], create_graph=True)
    return gradient_of_x.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(gradient_of_x_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.0033)
