# With the right-hand side frozen, the gradient of the matrix is uninitialised memory, and the
# process may die or hang.
# triangular_solve, grad check, eager path, float64, cpu: wrong gradient of X. Y is frozen. It shows
# only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_solvers.py::TestTriangularSolve::test[witness-solve-gradient-with-frozen-right-side]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x_values = np.array([[[3.25]], [[3.5]]])
out_grad = np.array([[[1.0]], [[3.0]]])
x = paddle.to_tensor(x_values, stop_gradient=False)
y = paddle.to_tensor(np.array([[[4.0]]]))
out = paddle.linalg.triangular_solve(x, y, transpose=True)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.linalg.triangular_solve(x, y, transpose=True)
    return out.numpy()

steps = [3e-06 * np.eye(1, 2, i).reshape([2, 1, 1]) for i in [0, 1]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 6e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0, 1]], expected, rtol=0, atol=0.00038)
