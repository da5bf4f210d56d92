# The gradient of the factors is wrong for a transposed system. For a complex one, that of the
# right-hand side can be wrong too.
# lu_solve, grad check, eager path, float64, cpu: wrong gradient of lu.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_solvers.py::TestLuSolve::test[witness-lu-solve-gradient-of-factors]

import numpy as np
import paddle

lu_values = np.array([[4.0, 0.75], [0.125, 4.25]])
out_grad = np.array([[1.0], [3.0]])
b = paddle.to_tensor(np.array([[1.0], [2.0]]), stop_gradient=False)
lu = paddle.to_tensor(lu_values, stop_gradient=False)
pivots = paddle.to_tensor(np.array([2, 2], "int32"))
out = paddle.linalg.lu_solve(b, lu, pivots, trans="T")
out.backward(paddle.to_tensor(out_grad))

def forward(lu_values):
    lu = paddle.to_tensor(lu_values)
    out = paddle.linalg.lu_solve(b, lu, pivots, trans="T")
    return out.numpy()

steps = [4e-06 * np.eye(1, 4, i).reshape([2, 2]) for i in [0, 3]]  # central differences
expected = [np.vdot(out_grad, forward(lu_values + h) - forward(lu_values - h)) / 8e-06 for h in steps]
np.testing.assert_allclose(lu.grad.numpy().ravel()[[0, 3]], expected, rtol=0, atol=4.9e-05)
