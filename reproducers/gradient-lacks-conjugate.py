# For complex numbers, the gradient leaves out a conjugate, or takes a wrong one.
# matrix_power, grad check, eager path, complex128, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matrix_functions.py::TestMatrixPower::test[witness-gradient-lacks-conjugate]

import numpy as np
import paddle

x_values = np.array([[[1.0833333333333333+0.3333333333333333j]]])
out_grad = np.array([[[1+3j]]])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle.linalg.matrix_power(x, 2)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.linalg.matrix_power(x, 2)
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i, "complex128").reshape([1, 1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)).real / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]].real, expected, rtol=0, atol=0.004)
