# Along an axis of more than 16 slices, the sort is not stable, so an index need not be that of the
# first occurrence. Without an axis it is, as in NumPy.
# unique, output check, eager path, float64, cpu: wrong Indices.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_counting.py::TestUnique::test[witness-unique-index-is-not-the-first]

import numpy as np
import paddle

x = paddle.to_tensor(np.resize(np.array([1.0, 0.0]), [17]))
indices = paddle.utils.flatten(paddle._C_ops.unique(x, True, False, False, [0], paddle.int64))[1]
expected = np.array([1, 0])
np.testing.assert_array_equal(indices.numpy(), expected)
