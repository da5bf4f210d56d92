# It returns a result for an empty operand that has none.
# api.adaptive_avg_pool1d, refusal check, eager path, float64, cpu: it returns a result of shape [1,
# 1, 4], and should raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling.py::TestAdaptiveMeanPool1d::test[witness-empty-operand-is-accepted]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.zeros([1, 1, 0], "float64"))
    print(paddle.nn.functional.adaptive_avg_pool1d(x=x, output_size=4))
