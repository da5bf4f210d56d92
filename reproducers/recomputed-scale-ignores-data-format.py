# With recompute_scale_factor, the sizes of an NHWC image are taken from its width and its channels.
# api.interpolate, output check, eager path, float64, cpu: Out: shape is [1, 1, 2, 3], expected [1,
# 1, 1, 3].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_interpolation.py::TestInterpolate::test[witness-recomputed-scale-ignores-data-format]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0]).reshape([1, 2, 2, 3]))
out = paddle.nn.functional.interpolate(x=x, data_format="NHWC", scale_factor=0.875, mode="bilinear", recompute_scale_factor=True)
got, expected = out.numpy().shape, (1, 1, 1, 3)
assert got == expected, f"got {got}, expected {expected}"
