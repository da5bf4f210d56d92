# The sum of int32 is int64, but if nothing is reduced, the result stays int32.
# reduce_as, output check, eager path, int32, cpu: out: dtype is int32, expected int64.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestReduceAs::test[witness-reduce-as-keeps-dtype-of-equal-shape]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([8], "int32"))
target = paddle.to_tensor(np.array([-4], "int32"))
out = paddle.reduce_as(x, target)
got, expected = out.numpy().dtype, "int64"
assert got == expected, f"got {got}, expected {expected}"
