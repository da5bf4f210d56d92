# The maximum starts at float32's lowest value, so a window of lower values, such as -inf, gives
# that number. Its index is -1, so its gradient is added to the element before the channel, which
# may lie outside the tensor.
# api.max_pool2d, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling.py::TestFunctionalMaxPool2d::test[witness-maximum-starts-at-lowest-float32]

import numpy as np
import paddle

x = paddle.to_tensor(np.full([1, 1, 4, 4], -np.inf))
out = paddle.nn.functional.max_pool2d(x=x, kernel_size=2)
expected = np.full([1, 1, 2, 2], -np.inf)
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
