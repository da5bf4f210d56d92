# With an empty operand, the result loses its batch axes.
# api.cdist, output check, eager path, float64, cpu: Out: shape is [1, 1], expected [1, 1, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_distances.py::TestCdist::test[witness-cdist-of-empty-input-drops-batch]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([1, 1, 0], "float64"))
y = paddle.to_tensor(np.zeros([1, 0], "float64"))
out = paddle.cdist(x=x, y=y)
got, expected = out.numpy().shape, (1, 1, 1)
assert got == expected, f"got {got}, expected {expected}"
