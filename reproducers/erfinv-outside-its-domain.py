# Outside [-1, 1], where erf takes no value, it returns an infinity. SciPy returns NaN.
# erfinv, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_special_functions.py::TestErfinv::test[witness-erfinv-outside-its-domain]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-np.inf]))
out = paddle.erfinv(x)
expected = np.array([np.nan])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
