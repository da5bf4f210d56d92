# With an empty index, index_fill_ does not raise the in-place version of x.
# api.index_fill, inplace check, eager path, float64, cpu: inplace_version of x was not raised. The
# call is in place.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestIndexFill::test[witness-index-fill-in-place-without-indices]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0]]))
index = paddle.to_tensor(np.zeros([0], "int64"))
out = paddle.index_fill_(x=x, index=index, axis=1, value=-1.0)
got, expected = x.inplace_version > 0, True
assert got == expected, f"got {got}, expected {expected}"
