# For integers, a negative `decimals` is ignored: 126 stays 126. As a float, and in NumPy, it
# becomes 130.
# round, output check, eager path, int64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_rounding.py::TestRound::test[witness-round-ignores-decimals-of-integers]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-126, -14, 4, 17, 2049]))
out = paddle.round(x, decimals=-1)
expected = np.array([-130, -10, 0, 20, 2050])
np.testing.assert_array_equal(out.numpy(), expected)
