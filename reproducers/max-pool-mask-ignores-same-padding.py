# With return_mask, SAME padding is ignored.
# api.max_pool1d, output check, eager path, float64, cpu: Out: shape is [1, 1, 1], expected [1, 1,
# 2].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling.py::TestFunctionalMaxPool1d::test[witness-max-pool-mask-ignores-same-padding]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[1.0, 2.0, 4.0, 3.0, 0.5]]]))
results = paddle.utils.flatten(paddle.nn.functional.max_pool1d(x=x, kernel_size=3, padding="SAME", return_mask=True))
out, out1 = results[0], results[1]
got, expected = out.numpy().shape, (1, 1, 2)
assert got == expected, f"got {got}, expected {expected}"
got, expected = out1.numpy().shape, (1, 1, 2)
assert got == expected, f"got {got}, expected {expected}"
