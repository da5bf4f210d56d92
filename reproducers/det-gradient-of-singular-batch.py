# If a matrix is singular, the gradient is 0 for its whole batch. The right gradient is the matrix
# of cofactors.
# determinant, grad check, eager path, float64, cpu: wrong gradient of Input.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_determinants.py::TestDeterminant::test[witness-det-gradient-of-singular-batch]

import numpy as np
import paddle

input_values = np.array([1.0, 2.0, 2.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 3.0, 1.0]).reshape([3, 2, 2])
out_grad = np.array([1.0, 3.0, -2.0])
input = paddle.to_tensor(input_values, stop_gradient=False)
out = paddle.linalg.det(input)
out.backward(paddle.to_tensor(out_grad))

def forward(input_values):
    input = paddle.to_tensor(input_values)
    out = paddle.linalg.det(input)
    return out.numpy()

steps = [4e-06 * np.eye(1, 12, i).reshape([3, 2, 2]) for i in [3]]  # central differences
expected = [np.vdot(out_grad, forward(input_values + h) - forward(input_values - h)) / 8e-06 for h in steps]
np.testing.assert_allclose(input.grad.numpy().ravel()[[3]], expected, rtol=0, atol=0.001)
