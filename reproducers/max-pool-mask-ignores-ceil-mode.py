# With return_mask, ceil_mode is ignored, so the result has another shape than without the mask.
# api.max_pool2d, output check, eager path, float64, cpu: Out: shape is [1, 1, 1, 1], expected [1,
# 1, 1, 2].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling.py::TestFunctionalMaxPool2d::test[witness-max-pool-mask-ignores-ceil-mode]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[1.0, 2.0, 4.0], [3.0, 0.5, 5.0]]]]))
results = paddle.utils.flatten(paddle.nn.functional.max_pool2d(x=x, kernel_size=2, ceil_mode=True, return_mask=True))
out, out1 = results[0], results[1]
got, expected = out.numpy().shape, (1, 1, 1, 2)
assert got == expected, f"got {got}, expected {expected}"
got, expected = out1.numpy().shape, (1, 1, 1, 2)
assert got == expected, f"got {got}, expected {expected}"
