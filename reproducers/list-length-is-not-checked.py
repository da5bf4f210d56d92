# An attribute with too many or too few numbers is not refused. The kernel ignores the spare ones,
# or reads beyond the list.
# api.zeropad2d, refusal check, eager path, float64, cpu: it returns a result of shape [1, 4, 4, 4],
# and should raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_padding_modes.py::TestZeropad2d::test[witness-list-length-is-not-checked]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.array([[[[1.0]]]]))
    print(paddle.nn.functional.zeropad2d(x=x, padding=[1, 2, 0, 3, 3]))
