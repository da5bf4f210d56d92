# If one operand has more batch axes than the other, all of size 1, the gradient of the other is
# uninitialised memory.
# cholesky_solve, grad check, eager path, float64, cpu: wrong gradient of Y. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_solvers.py::TestCholeskySolve::test[witness-solve-gradient-of-batch-of-ones]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

y_values = np.array([[[3.5]]])
out_grad = np.array([[[[1.0]]]])
x = paddle.to_tensor(np.array([[[[1.0]]]]), stop_gradient=False)
y = paddle.to_tensor(y_values, stop_gradient=False)
out = paddle.linalg.cholesky_solve(x, y)
out.backward(paddle.to_tensor(out_grad))

def forward(y_values):
    y = paddle.to_tensor(y_values)
    out = paddle.linalg.cholesky_solve(x, y)
    return out.numpy()

steps = [3e-06 * np.eye(1, 1, i).reshape([1, 1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(y_values + h) - forward(y_values - h)) / 6e-06 for h in steps]
np.testing.assert_allclose(y.grad.numpy().ravel()[[0]], expected, rtol=0, atol=4.7e-05)
