# It is sqrt(x * x + y * y). So it overflows and underflows where the squares do, hypot(inf, nan) is
# NaN and not inf, and the gradient at the origin is NaN.
# api.hypot, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_binary_functions.py::TestHypot::test[witness-hypot-squares-its-arguments]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0], "float32"))
y = paddle.to_tensor(np.array([4e+20], "float32"))
out = paddle.hypot(x=x, y=y)
expected = np.array([4e+20], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=1.1e-05, atol=0)
