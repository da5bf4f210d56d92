# For an empty batch, the result has the shape of the input, and not the one that was asked for.
# fill_constant_batch_size_like, output check, eager path, float64, cpu: Out: shape is [1, 0],
# expected [0, 3, 4].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_full.py::TestFullBatchSizeLike::test[witness-empty-batch-takes-shape-of-input]

import numpy as np
import paddle

input = paddle.to_tensor(np.zeros([1, 0], "float64"))
out = paddle._C_ops.full_batch_size_like(input, [2, 3, 4], paddle.float64, 1.0, 1, 0, paddle.CPUPlace())
got, expected = out.numpy().shape, (0, 3, 4)
assert got == expected, f"got {got}, expected {expected}"
