# A complex 0 to the power of 0 is NaN. For real numbers, and in NumPy, it is 1.
# elementwise_pow, output check, eager path, complex128, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_arithmetic.py::TestPow::test[witness-complex-zero-to-the-zero]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([complex(0.0, 0.0)]))
y = paddle.to_tensor(np.array([complex(0.0, 0.0)]))
out = paddle.pow(x, y)
expected = np.array([complex(1.0, 0.0)])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.1e-07, atol=0)
