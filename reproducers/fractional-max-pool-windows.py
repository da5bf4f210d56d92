# The windows are not the documented ones, which start at ceil(alpha * (i + u) - 1).
# fractional_max_pool2d, output check, eager path, float64, cpu: wrong out and mask.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling_indices.py::TestFractionalMaxPool2d::test[witness-fractional-max-pool-windows]

import numpy as np
import paddle

x = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [1, 1, 7, 5]))
results = paddle.utils.flatten(paddle.nn.functional.fractional_max_pool2d(x, [5, 4], kernel_size=[0, 0], random_u=0.875, return_mask=True))
out, mask = results[0], results[1]
expected = np.array([
    1.5, 7.0, 2.5, 6.0, 8.0, 4.5, 5.0, 2.0, 2.5, 6.0, 3.5, 8.0, 1.0, 2.0, 4.0, 3.0, 5.0,
    1.5, 7.0, 2.5,
]).reshape([1, 1, 5, 4])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.5e-07, atol=3.2e-07)
expected = np.array([6, 7, 8, 9, 11, 12, 18, 14, 21, 22, 23, 24, 26, 27, 28, 29, 31, 32, 33, 34], "int32").reshape([1, 1, 5, 4])
np.testing.assert_array_equal(mask.numpy(), expected)
