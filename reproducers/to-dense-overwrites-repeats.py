# Where an index repeats, to_dense keeps the last value, and not the sum that coalesce gives.
# sparse_to_dense, output check, eager path, float64, cpu: wrong out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_structure.py::TestSparseToDense::test[witness-to-dense-overwrites-repeats]

import numpy as np
import paddle

x = paddle.sparse.sparse_coo_tensor(np.array([[0, 0]]), np.array([2.0, -1.0]), [1])
out = paddle._C_ops.sparse_to_dense(x)
expected = np.array([1.0])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=0)
