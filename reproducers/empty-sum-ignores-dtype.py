# The sum of an empty tensor has the dtype of x, and not the one that was asked for.
# reduce_sum, output check, eager path, float32, cpu: Out: dtype is float32, expected float64.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestSumInAWiderDtype::test[witness-empty-sum-ignores-dtype]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0, 1], "float32"))
out = paddle.sum(x, axis=[1], dtype="float64")
got, expected = out.numpy().dtype, "float64"
assert got == expected, f"got {got}, expected {expected}"
