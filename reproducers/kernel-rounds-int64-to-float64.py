# Integers go through a floating-point number, which changes an int64 beyond 2 ** 53. In fmax and
# fmin, it changes an int32 beyond 2 ** 24.
# api.frac, output check, eager path, int64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_rounding.py::TestFrac::test[witness-kernel-rounds-int64-to-float64]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([9223372036854775805, 9223372036854775805]))
out = paddle.frac(x=x)
expected = np.array([0, 0])
np.testing.assert_array_equal(out.numpy(), expected)
