# For an integer tensor the exponent is cast to an integer, so 9 to the power of 0.5 is 1.
# pow, output check, eager path, int32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_exponentials.py::TestPow::test[witness-integer-power-truncates-exponent]

import numpy as np
import paddle

x = paddle.to_tensor(np.array(9, "int32"))
out = paddle.pow(x, 0.5)
expected = np.array(3, "int32")
np.testing.assert_array_equal(out.numpy(), expected)
