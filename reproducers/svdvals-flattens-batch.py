# Several batch axes come out as one.
# svdvals, output check, eager path, float64, cpu: s: shape is [1, 1], expected [1, 1, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_svd.py::TestSvdvals::test[witness-svdvals-flattens-batch]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[1.0]]]]))
s = paddle.linalg.svdvals(x)
got, expected = s.numpy().shape, (1, 1, 1)
assert got == expected, f"got {got}, expected {expected}"
