# Where the real part is negative, the complex gradient has the wrong sign.
# acosh, grad check, eager path, complex128, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_trigonometry.py::TestAcosh::test[witness-acosh-complex-gradient-sign]

import numpy as np
import paddle

x_values = np.array([[-0.25+1.7j]])
out_grad = np.array([[1+3j]])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle.acosh(x)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.acosh(x)
    return out.numpy()

steps = [2e-06j * np.eye(1, 1, i, "complex128").reshape([1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)).real / 4e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]].imag, expected, rtol=0, atol=0.00067)
