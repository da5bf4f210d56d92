# It rounds a half away from zero. Later versions round it to the even number.
# round, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_rounding.py::TestRound::test[witness-round-takes-halves-away-from-zero]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([0.5, 2.5]))
out = paddle.round(x)
expected = np.array([0.0, 2.0])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=2.1e-07)
