# For a lower triangle with a unit diagonal, the diagonal and elements above it get a gradient. They
# are not read, so it should be 0.
# triangular_solve, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_solvers.py::TestTriangularSolve::test[witness-triangular-solve-unit-diagonal-gradient]

import numpy as np
import paddle

x_values = np.array([[[3.25, 0.5], [1.0, 3.75]]])
out_grad = np.array([[[1.0], [3.0]]])
x = paddle.to_tensor(x_values, stop_gradient=False)
y = paddle.to_tensor(np.array([[[0.5], [5.0]]]), stop_gradient=False)
out = paddle.linalg.triangular_solve(x, y, upper=False, unitriangular=True)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.linalg.triangular_solve(x, y, upper=False, unitriangular=True)
    return out.numpy()

steps = [1e-06 * np.eye(1, 4, i).reshape([1, 2, 2]) for i in [1]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[1]], expected, rtol=0, atol=0.009)
