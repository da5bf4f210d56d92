# The mean of integers is worked out in float32, which cannot hold a sum above 2**24.
# reduce_mean, output check, eager path, int64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestMean::test[witness-integer-mean-in-float32]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[16777217, 16777217]]))
out = paddle.mean(x, axis=[1])
expected = np.array([16777217])
np.testing.assert_array_equal(out.numpy(), expected)
