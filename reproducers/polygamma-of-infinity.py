# inf gives NaN. The limit, and SciPy's value, is 0.
# polygamma, output check, eager path, float64, cpu: wrong out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_special_functions.py::TestPolygamma::test[witness-polygamma-of-infinity]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([np.inf, 1.0]))
out = paddle.polygamma(x, 1)
expected = np.array([0.0, 1.64493])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.7e-06, atol=6.1e-15)
