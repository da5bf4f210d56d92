# Max pooling passes over a NaN, which hides it.
# api.max_pool1d, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling.py::TestFunctionalMaxPool1d::test[witness-max-pool-drops-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[1.0, np.nan, -2.0]]], "float32"))
out = paddle.nn.functional.max_pool1d(x=x, kernel_size=3)
expected = np.array([[[np.nan]]], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
