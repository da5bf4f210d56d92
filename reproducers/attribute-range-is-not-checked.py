# A size, a step or a count that is negative, zero or too large is not refused. The result means
# nothing, or the process dies.
# api.conv2d_transpose, refusal check, eager path, float64, cpu: it returns a result of shape [1, 1,
# 1, 1], and should raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_transposed_convolution.py::TestFunctionalConv2dTranspose::test[witness-attribute-range-is-not-checked]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.array([[[[1.0]]]]))
    weight = paddle.to_tensor(np.array([[[[2.0]]]]))
    bias = paddle.to_tensor(np.array([4.0]))
    print(paddle.nn.functional.conv2d_transpose(x=x, weight=weight, bias=bias, dilation=[1, 0]))
