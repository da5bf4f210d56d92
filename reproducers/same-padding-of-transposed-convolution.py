# With SAME padding and a stride that does not divide the size, the padding is computed as for a
# plain convolution, and cuts off a part of the result.
# api.conv2d_transpose, output check, eager path, float64, cpu: Out: shape is [1, 1, 1, 1], expected
# [1, 1, 1, 2].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_transposed_convolution.py::TestFunctionalConv2dTranspose::test[witness-same-padding-of-transposed-convolution]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[1.0]]]]))
weight = paddle.to_tensor(np.array([[[[2.0, 4.0]]]]))
out = paddle.nn.functional.conv2d_transpose(x=x, weight=weight, groups=1, stride=2, padding="SAME")
got, expected = out.numpy().shape, (1, 1, 1, 2)
assert got == expected, f"got {got}, expected {expected}"
