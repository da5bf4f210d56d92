# For an empty input, it returns before it has read sizes or a scale that are given as tensors. So
# the result has a wrong shape, which may hold -1.
# bicubic_interp_v2, output check, eager path, float64, cpu: Out: shape is [0], expected [0, 1, 8,
# 4].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_interpolation.py::TestBicubic::test[witness-empty-interpolation-ignores-size-tensors]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0, 1, 1, 1], "float64"))
out_size = paddle.to_tensor(np.array([8, 4], "int32"))
out = paddle._C_ops.bicubic_interp(x, out_size, None, None, "NCHW", 0, 0, 0, [], "bicubic", False, 0)
got, expected = out.numpy().shape, (0, 1, 8, 4)
assert got == expected, f"got {got}, expected {expected}"
