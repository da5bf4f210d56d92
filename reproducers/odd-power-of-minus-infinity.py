# An odd power of minus infinity is plus infinity.
# sparse_pow, output check, eager path, float64, cpu: wrong out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_elementwise.py::TestSparsePow::test[witness-odd-power-of-minus-infinity]

import numpy as np
import paddle

x = paddle.sparse.sparse_coo_tensor(np.array([[0, 1, 2, 3]]), np.array([-1.0, 2.0, -np.inf, 2.0]), [4])
out = paddle.sparse.pow(x, 3.0)
expected = np.array([-1.0, 8.0, -np.inf, 8.0])
np.testing.assert_allclose(out.to_dense().numpy(), expected, rtol=1.1e-07, atol=0)
