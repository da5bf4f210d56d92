# An axis that is resized to 1 takes its first element, and not the value at its centre. In Paddle
# 3, the linear mode does so only in its gradient.
# api.interpolate, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_interpolation.py::TestInterpolate::test[witness-interpolation-to-size-1]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[1.0, 2.0]]]]))
out = paddle.nn.functional.interpolate(x=x, size=[1, 1], mode="bilinear")
expected = np.array([[[[1.5]]]])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=0)
