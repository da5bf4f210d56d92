# With exclusive, the first element is the lowest finite number. The logarithm of an empty sum is
# minus infinity.
# logcumsumexp, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_scans.py::TestLogCumSumExp::test[witness-exclusive-logcumsumexp-start]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0]))
out = paddle.logcumsumexp(x, axis=0)
expected = np.array([-np.inf])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
