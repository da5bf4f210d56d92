# It accepts more starts, ends and steps than axes, and ignores the rest.
# set_value, refusal check, eager path, float64, cpu: it returns a result of shape [1, 1], and
# should raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_set_value.py::TestSetValue::test[witness-set-value-ignores-extra-bounds]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    input = paddle.to_tensor(np.array([[1.0]]))
    print(paddle._C_ops.set_value(input, [1, -5], [8, 100], [3, 1], [0], [], [], [1], [3.0]))
