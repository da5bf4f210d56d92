# In the second order, the gradient of the cotangent has the constant of the padding, where it
# should be 0.
# api.pad, grad2 check, eager path, float64, cpu: wrong gradient of cotangent of Out. It is the
# gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_padding_modes.py::TestFunctionalPad::test[witness-pad-double-gradient-adds-the-value]

import numpy as np
import paddle

cotangent_of_out_values = np.array([
    1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0, 3.0,
]).reshape([1, 1, 4, 4])
gradient_of_x_grad = np.array([[[[1.0]]]])
x = paddle.to_tensor(np.array([[[[1.0]]]]), stop_gradient=False)
cotangent_of_out = paddle.to_tensor(cotangent_of_out_values, stop_gradient=False)
out = paddle.nn.functional.pad(x=x, pad=[1, 2, 0, 3], mode="constant", value=1.5)
[gradient_of_x] = paddle.grad([out], [x], [cotangent_of_out], create_graph=True)
gradient_of_x.backward(paddle.to_tensor(gradient_of_x_grad))

def forward(cotangent_of_out_values):
    x = paddle.to_tensor(np.array([[[[1.0]]]]), stop_gradient=False)
    cotangent_of_out = paddle.to_tensor(cotangent_of_out_values)
    out = paddle.nn.functional.pad(x=x, pad=[1, 2, 0, 3], mode="constant", value=1.5)
    [gradient_of_x] = paddle.grad([out], [x], [cotangent_of_out], create_graph=True)
    return gradient_of_x.numpy()

steps = [1e-06 * np.eye(1, 16, i).reshape([1, 1, 4, 4]) for i in [0, 3, 7, 10]]  # central differences
expected = [np.vdot(gradient_of_x_grad, forward(cotangent_of_out_values + h) - forward(cotangent_of_out_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(cotangent_of_out.grad.numpy().ravel()[[0, 3, 7, 10]], expected, rtol=0, atol=0.0015)
