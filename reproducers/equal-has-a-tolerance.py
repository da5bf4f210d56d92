# Floating values count as equal if they are less than 1e-15 apart (1e-8 on Paddle 2). So 1e-20
# equals 0 and is also greater than 0, and 1 + 1e-300j is real.
# api.isreal, output check, eager path, complex128, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/complex/test_complex_parts.py::TestIsReal::test[witness-equal-has-a-tolerance]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1+1e-300j]))
out = paddle.isreal(x=x)
expected = np.array([False])
np.testing.assert_array_equal(out.numpy(), expected)
