# The float32 square root of infinity is NaN where the kernel works on whole vectors.
# api.hypot, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_binary_functions.py::TestHypot::test[witness-float32-sqrt-of-infinity]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([0.6, 0.5, 0.3, -np.inf, 0.4, -0.2, 2.0, np.inf, 2.0, -np.inf, 0.6, np.inf], "float32"))
y = paddle.to_tensor(np.array([2.0, 2.0, -0.6, -np.inf, -0.3, -1.0, 0.9, np.inf, 1.0, 0.6, -0.9, -np.inf], "float32"))
out = paddle.hypot(x=x, y=y)
expected = np.array([
    2.0880613, 2.0615528, 0.6708204, np.inf, 0.5, 1.0198039, 2.1931713, np.inf, 2.236068,
    np.inf, 1.0816654, np.inf,
], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=1.3e-05, atol=2.9e-06)
