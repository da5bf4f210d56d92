# Adaptive max pooling takes the output size for a window size. max_pool2d_with_index uses the
# adaptive windows.
# pool2d, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling.py::TestMaxPool2d::test[witness-pool2d-adaptive-maximum]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[1.0]]]]))
out = paddle._C_ops.pool2d(x, [2, 2], [1, 1], [0, 0], False, True, "NCHW", "max", False, True, "EXPLICIT")
expected = np.full([1, 1, 2, 2], 1.0)
np.testing.assert_allclose(out.numpy(), expected, rtol=1.1e-07, atol=9.4e-08)
