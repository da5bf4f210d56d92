# A window of zeros gets a gradient of NaN. The norm of a vector of zeros gets 0.
# lp_pool2d, grad check, eager path, float64, cpu: wrong gradient of x.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling.py::TestLpPool2d::test[witness-lp-pool-gradient-of-zero-window]

import numpy as np
import paddle

x = paddle.to_tensor(np.full([1, 1, 3, 2], 0.0), stop_gradient=False)
out = paddle.nn.functional.lp_pool2d(x, 2.0, [3, 2], stride=[2, 1], padding=[0, 0])
out.backward(paddle.to_tensor(np.array([[[[1.0]]]])))
expected = np.full([1, 1, 3, 2], 0.0)
np.testing.assert_allclose(x.grad.numpy(), expected, rtol=0, atol=0)
