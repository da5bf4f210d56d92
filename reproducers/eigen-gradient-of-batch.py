# For a batch of matrices, the gradient is wrong. For each of them alone, it is right.
# eig, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_eigenvalues.py::TestEig::test[witness-eigen-gradient-of-batch]

import numpy as np
import paddle

x_values = np.array([[[-1.5000000000000002]], [[-1.5]]])
eigenvalues_grad = np.array([[1+3j], [3-2j]])
x = paddle.to_tensor(x_values, stop_gradient=False)
eigenvalues = paddle.utils.flatten(paddle.linalg.eig(x))[0]
eigenvalues.backward(paddle.to_tensor(eigenvalues_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    eigenvalues = paddle.utils.flatten(paddle.linalg.eig(x))[0]
    return eigenvalues.numpy()

steps = [2e-06 * np.eye(1, 2, i).reshape([2, 1, 1]) for i in [1]]  # central differences
expected = [np.vdot(eigenvalues_grad, forward(x_values + h) - forward(x_values - h)).real / 4e-06 for h in steps]
np.testing.assert_allclose((np.zeros([2, 1, 1], "float64") if x.grad is None else x.grad.numpy()).ravel()[[1]].real, expected, rtol=0, atol=0.002)
