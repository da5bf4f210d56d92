# The exponent 1 / p is rounded to float32. So the float64 distance of 0 and 1,000 is 1000.0001 for
# the order 2.5.
# api.pdist, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_distances.py::TestPdist::test[witness-norm-takes-root-in-float32]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[0.0], [1000000000000000.0]]))
out = paddle.nn.functional.pdist(x=x, p=2.5)
expected = np.array([1000000000000001.9])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=0)
