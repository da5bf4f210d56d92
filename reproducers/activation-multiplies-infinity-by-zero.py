# The kernel multiplies by a mask of zeros and ones, so an infinity gives NaN.
# hard_swish, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_rectifiers.py::TestHardSwish::test[witness-activation-multiplies-infinity-by-zero]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[[[-np.inf]]], [[[3.843721]]]]]], "float32"))
out = paddle.nn.functional.hardswish(x)
expected = np.array([[[[[[0.0]]], [[[3.843721]]]]]], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=1.3e-05, atol=7.7e-06)
