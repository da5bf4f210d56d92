# It merges the indices of two COO tensors as if they were sorted and distinct. Otherwise elements
# are paired wrongly, and it may write beyond its memory.
# sparse_multiply, output check, eager path, float64, cpu: wrong out. It shows only in some runs, so
# a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_arithmetic.py::TestSparseMultiply::test[witness-sparse-arithmetic-needs-sorted-indices]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.sparse.sparse_coo_tensor(np.array([[1, 0]]), np.array([6.0, 2.0]), [2])
y = paddle.sparse.sparse_coo_tensor(np.array([[0, 1]]), np.array([2.0, 2.0]), [2])
out = paddle.sparse.multiply(x, y)
expected = np.array([4.0, 12.0])
np.testing.assert_allclose(out.to_dense().numpy(), expected, rtol=1.1e-07, atol=2.9e-07)
