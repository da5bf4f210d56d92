# A matrix with no rows has no elements, yet indices are returned if the offset reaches past the
# last column.
# tril_indices, output check, eager path, int64, cpu: out: shape is [2, 1], expected [2, 0].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_eye_and_indices.py::TestTrilIndices::test[witness-triangle-of-no-rows]

import numpy as np
import paddle

out = paddle._C_ops.tril_indices(0, 1, 1, paddle.int64, paddle.CPUPlace())
got, expected = out.numpy().shape, (2, 0)
assert got == expected, f"got {got}, expected {expected}"
