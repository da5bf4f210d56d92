# It returns early for an empty tensor, before it has checked the indices. No index is valid there.
# api.index_fill, refusal check, eager path, float64, cpu: it returns a result of shape [1, 0], and
# should raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestIndexFill::test[witness-index-into-empty-axis]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.zeros([1, 0], "float64"))
    index = paddle.to_tensor(np.array([0]))
    print(paddle.index_fill(x=x, index=index, axis=1, value=-1.0))
