# The quotient of integers or booleans keeps their dtype, so 1 / 2 is 0. The documented x / y is
# 0.5, which Paddle 3 gives for integers in PIR and eager mode.
# elementwise_div, output check, eager path, bool, cpu: Out: dtype is bool, expected float32.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_arithmetic.py::TestDivide::test[witness-divide-keeps-integer-dtype]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([True]))
y = paddle.to_tensor(np.array([True]))
out = paddle.divide(x, y)
got, expected = out.numpy().dtype, "float32"
assert got == expected, f"got {got}, expected {expected}"
