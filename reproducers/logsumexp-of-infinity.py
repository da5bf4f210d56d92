# A row that holds an infinity can give NaN, or the lowest finite number. The documented
# log(sum(exp(x))) is infinite there.
# logcumsumexp, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_scans.py::TestLogCumSumExp::test[witness-logsumexp-of-infinity]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[-np.inf, -np.inf, 1.0]]))
out = paddle.logcumsumexp(x, axis=1)
expected = np.array([[-np.inf, -np.inf, 1.0]])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=0)
