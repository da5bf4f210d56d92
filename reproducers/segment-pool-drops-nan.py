# The maximum or minimum of a segment can drop a NaN, which hides it.
# segment_pool, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_message_passing.py::TestSegmentPool::test[witness-segment-pool-drops-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[np.nan], [0.5]]))
segment_ids = paddle.to_tensor(np.array([4, 4]))
out = paddle._C_ops.segment_pool(x, segment_ids, "MAX")
expected = np.array([[0.0], [0.0], [0.0], [0.0], [np.nan]])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
