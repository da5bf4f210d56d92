# NaN is passed over. NumPy returns its index, and on Paddle 3 max and min return NaN, which is then
# not the element at this index.
# arg_max, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_search.py::TestArgmax::test[witness-argmax-passes-over-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([np.nan, 1.0, 1.0, 1.0, np.nan, 1.0, 1.0, 1.0, np.nan]).reshape([3, 3]))
out = paddle.argmax(x, 1, False, "int64")
expected = np.array([0, 1, 2])
np.testing.assert_array_equal(out.numpy(), expected)
