# An infinite upper bound is cast to the smallest integer. The result is that integer, or the kernel
# finds the bounds crossed.
# clip, output check, eager path, int32, cpu: raised ValueError: (InvalidArgument) max should be
# greater than or equal to min. But received min = -1.000000, max = ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_scale_and_clip.py::TestClip::test[witness-clip-casts-infinity-to-integer]

import numpy as np
import paddle

x = paddle.to_tensor(np.array(1, "int32"))
print(paddle._C_ops.clip(x, -1.0, np.inf))
