# An empty axis has no extreme element. It returns a result all the same, which may be uninitialised
# memory.
# arg_max, refusal check, eager path, float64, cpu: it returns a result of shape [], and should
# raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_search.py::TestArgmax::test[witness-extreme-of-empty-axis]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.zeros([0], "float64"))
    print(paddle.argmax(x, 0, False, "int64"))
