# Over two axes, the norm goes through abs. So its double gradient is 0 at an element that is 0,
# where the norm is smooth.
# api.norm, grad2 check, eager path, float64, cpu: wrong gradient of cotangent of Out. It is the
# gradient of the gradient.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_norms.py::TestNormApi::test[crossed-3]

import numpy as np
import paddle

cotangent_of_out_values = np.array(1.0)
gradient_of_x_grad = np.array([[1.0]])
x = paddle.to_tensor(np.array([[-0.0]]), stop_gradient=False)
cotangent_of_out = paddle.to_tensor(cotangent_of_out_values, stop_gradient=False)
out = paddle.linalg.norm(x=x, p=2, axis=[0, 1])
[gradient_of_x] = paddle.grad([out], [x], [cotangent_of_out], create_graph=True)
gradient_of_x.backward(paddle.to_tensor(gradient_of_x_grad))

def forward(cotangent_of_out_values):
    x = paddle.to_tensor(np.array([[-0.0]]), stop_gradient=False)
    cotangent_of_out = paddle.to_tensor(cotangent_of_out_values)
    out = paddle.linalg.norm(x=x, p=2, axis=[0, 1])
    [gradient_of_x] = paddle.grad([out], [x], [cotangent_of_out], create_graph=True)
    return gradient_of_x.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([]) for i in [0]]  # central differences
expected = [np.vdot(gradient_of_x_grad, forward(cotangent_of_out_values + h) - forward(cotangent_of_out_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(cotangent_of_out.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)
