# With mode="raise", a negative index is counted from the end twice, so one before the start is
# accepted.
# api.take, refusal check, eager path, float64, cpu: it returns a result of shape [2, 2], and should
# raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_gather.py::TestTake::test[witness-take-accepts-index-before-the-start]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [10, 12]))
    index = paddle.to_tensor(np.array([[0, -1], [119, -121]]))
    print(paddle.take(x=x, index=index, mode="raise"))
