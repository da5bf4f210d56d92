# An axis out of range is not refused. Most of these kernels then read beyond the list of sizes.
# api.diff, refusal check, eager path, float64, cpu: it returns a result of shape [0, 1], and should
# raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_differences.py::TestDiff::test[witness-axis-is-not-checked]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.array([[1.0]]))
    print(paddle.diff(x=x, axis=-3))
