# For a batch of one image, it ignores the real size in Y, and returns the patches of the whole
# image.
# im2sequence, output check, eager path, float32, cpu: Out: shape is [2, 4], expected [1, 4].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_sequence_products.py::TestIm2Sequence::test[witness-im2sequence-of-one-image-ignores-real-size]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[1.0, 2.0, 4.0], [3.0, 0.5, 5.0]]]], "float32"))
y = paddle.to_tensor(np.array([[2.0, 2.0]], "float32"))
out = paddle._C_ops.im2sequence(x, y, [2, 2], [1, 1], [0, 0, 0, 0], [1, 1])
got, expected = out.numpy().shape, (1, 4)
assert got == expected, f"got {got}, expected {expected}"
got, expected = [np.diff(level).tolist() for level in out.get_tensor().lod()], [[1]]
assert got == expected, f"got {got}, expected {expected}"
