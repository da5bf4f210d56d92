# With rowvar=False, a single row is not transposed, so its variables are taken for observations.
# api.cov, output check, eager path, float64, cpu: Out: shape is [], expected [2, 2].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_covariance.py::TestCov::test[witness-cov-of-one-observation]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0, 2.0]]))
out = paddle.linalg.cov(x=x, rowvar=False, ddof=False)
got, expected = out.numpy().shape, (2, 2)
assert got == expected, f"got {got}, expected {expected}"
