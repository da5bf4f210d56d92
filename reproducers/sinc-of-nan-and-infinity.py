# NaN and the infinities give 1, which is the value at 0. The documented formula and NumPy give NaN.
# api.sinc, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_trigonometry.py::TestSinc::test[witness-sinc-of-nan-and-infinity]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-np.inf]))
out = paddle.sinc(x=x)
expected = np.array([np.nan])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
