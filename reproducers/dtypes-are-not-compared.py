# An input of another dtype than the first is not refused. The kernel takes its bytes for the wrong
# type, and may go beyond them.
# api.diagonal_scatter, output check, eager path, float64, cpu: wrong Out. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_diagonals.py::TestDiagonalScatter::test[witness-dtypes-are-not-compared]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.array([[1.0, 2.0]]))
y = paddle.to_tensor(np.array([9]))
out = paddle.diagonal_scatter(x=x, y=y, offset=1)
expected = np.array([[1.0, 9.0]])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.1e-07, atol=9.4e-08)
