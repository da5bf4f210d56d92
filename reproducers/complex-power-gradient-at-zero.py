# At a complex zero, the gradient of x ** 1 is NaN.
# pow, grad check, eager path, complex128, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_exponentials.py::TestPow::test[witness-complex-power-gradient-at-zero]

import numpy as np
import paddle

x_values = np.array([complex(0.0, 0.0)])
out_grad = np.array([1+3j])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle.pow(x, 1.0)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.pow(x, 1.0)
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i, "complex128").reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)).real / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]].real, expected, rtol=0, atol=0.001)
