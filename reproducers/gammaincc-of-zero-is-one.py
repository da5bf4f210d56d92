# For x = 0 and a positive y it gives 1. The limit is 0, as SciPy has it.
# gammaincc, output check, eager path, float64, cpu: wrong out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_binary_functions.py::TestGammaincc::test[witness-gammaincc-of-zero-is-one]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([0.0]))
y = paddle.to_tensor(np.array([1.0]))
out = paddle.gammaincc(x, y)
expected = np.array([0.0])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
