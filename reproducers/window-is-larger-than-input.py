# An input that is too short for one window, or for one point of the result, is not refused. The
# result is empty, or is that of a window which sticks out.
# api.max_pool1d, refusal check, eager path, float64, cpu: it returns a result of shape [1, 1, 1],
# and should raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling.py::TestFunctionalMaxPool1d::test[witness-window-is-larger-than-input]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.array([[[1.0]]]))
    print(paddle.nn.functional.max_pool1d(x=x, kernel_size=3))
