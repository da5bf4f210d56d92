# With no input channels the output has no channels either, and adding the bias then fails. It
# should hold the empty sum 0 for each filter.
# api.conv1d, output check, eager path, float64, cpu: Out: shape is [1, 0, 1], expected [1, 1, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_convolution.py::TestFunctionalConv1d::test[witness-conv-without-input-channels]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([1, 0, 1], "float64"))
weight = paddle.to_tensor(np.zeros([1, 0, 1], "float64"))
out = paddle.nn.functional.conv1d(x=x, weight=weight)
got, expected = out.numpy().shape, (1, 1, 1)
assert got == expected, f"got {got}, expected {expected}"
