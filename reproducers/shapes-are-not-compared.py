# It does not check that the shapes of its inputs fit together. It then reads a wrong element, or
# goes beyond the memory of one.
# atan2, output check, eager path, float64, cpu: Out: shape is [1, 1], expected [1, 2].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_binary_functions.py::TestAtan2::test[witness-shapes-are-not-compared]

import numpy as np
import paddle

x1 = paddle.to_tensor(np.array([[1.0]]))
x2 = paddle.to_tensor(np.array([[2.0, 4.0]]))
out = paddle._C_ops.atan2(x1, x2)
got, expected = out.numpy().shape, (1, 2)
assert got == expected, f"got {got}, expected {expected}"
