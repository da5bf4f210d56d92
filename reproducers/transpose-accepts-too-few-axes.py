# The dynamic graph accepts an order that names fewer axes than the input has.
# api.permute, refusal check, eager path, float64, cpu: it returns a result of shape [1, 1, 1], and
# should raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_transpose.py::TestPermute::test[witness-transpose-accepts-too-few-axes]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    input = paddle.to_tensor(np.array([[[1.0]]]))
    print(paddle.permute(input=input, dims=[1, 0]))
