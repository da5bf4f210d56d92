# With SAME padding, the dilation is ignored.
# api.conv1d, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_convolution.py::TestFunctionalConv1d::test[witness-conv-same-padding-ignores-dilation]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[1.0]]]))
weight = paddle.to_tensor(np.array([[[2.0, 4.0]]]))
out = paddle.nn.functional.conv1d(x=x, weight=weight, groups=1, padding="SAME", dilation=2)
expected = np.array([[[0.0]]])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
