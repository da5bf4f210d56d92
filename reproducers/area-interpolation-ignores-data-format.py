# Mode 'area' ignores data_format. With the channels last, it resizes them in place of the first
# spatial axis.
# api.upsample, output check, eager path, float64, cpu: Out: shape is [1, 1, 8, 4], expected [1, 8,
# 4, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_interpolation.py::TestUpsample::test[witness-area-interpolation-ignores-data-format]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[1.0]]]]))
out = paddle.nn.functional.upsample(x=x, size=[8, 4], mode="area", data_format="NHWC")
got, expected = out.numpy().shape, (1, 8, 4, 1)
assert got == expected, f"got {got}, expected {expected}"
