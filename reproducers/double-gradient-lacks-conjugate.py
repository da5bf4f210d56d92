# The double gradient leaves out the conjugate.
# log, grad2 check, eager path, complex128, cpu: wrong gradient of X and gradient of cotangent of
# Out. It is the gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_exponentials.py::TestLog::test[witness-double-gradient-lacks-conjugate]

import numpy as np
import paddle

x_values = np.array([[0.3+0.4j]])
cotangent_of_out_values = np.array([[1+3j]])
gradient_of_x_grad = np.array([[1+3j]])
x = paddle.to_tensor(x_values, stop_gradient=False)
cotangent_of_out = paddle.to_tensor(cotangent_of_out_values, stop_gradient=False)
out = paddle.log(x)
[gradient_of_x] = paddle.grad([out], [x], [cotangent_of_out], create_graph=True)
gradient_of_x.backward(paddle.to_tensor(gradient_of_x_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values, stop_gradient=False)
    cotangent_of_out = paddle.to_tensor(np.array([[1+3j]]))
    out = paddle.log(x)
    [gradient_of_x] = paddle.grad([out], [x], [cotangent_of_out], create_graph=True)
    return gradient_of_x.numpy()

steps = [1e-06 * np.eye(1, 1, i, "complex128").reshape([1, 1]) for i in [0]]  # central differences
expected = [np.vdot(gradient_of_x_grad, forward(x_values + h) - forward(x_values - h)).real / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]].real, expected, rtol=0, atol=0.0029)

def forward(cotangent_of_out_values):
    x = paddle.to_tensor(np.array([[0.3+0.4j]]), stop_gradient=False)
    cotangent_of_out = paddle.to_tensor(cotangent_of_out_values)
    out = paddle.log(x)
    [gradient_of_x] = paddle.grad([out], [x], [cotangent_of_out], create_graph=True)
    return gradient_of_x.numpy()

steps = [3e-06 * np.eye(1, 1, i, "complex128").reshape([1, 1]) for i in [0]]  # central differences
expected = [np.vdot(gradient_of_x_grad, forward(cotangent_of_out_values + h) - forward(cotangent_of_out_values - h)).real / 6e-06 for h in steps]
np.testing.assert_allclose(cotangent_of_out.grad.numpy().ravel()[[0]].real, expected, rtol=0, atol=0.0096)
