# NaN is lost, and finite numbers come back in its place and after it.
# logcumsumexp, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_scans.py::TestLogCumSumExp::test[witness-logcumsumexp-drops-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([np.nan, -1.0579914840941456]))
out = paddle.logcumsumexp(x, axis=0)
expected = np.array([np.nan, np.nan])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
