# Between 88.7 and 91.9 the result is infinite, though it still fits float32.
# i0, output check, eager path, float32, cpu: wrong out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_special_functions.py::TestI0::test[witness-i0-overflows-early]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([91.0], "float32"))
out = paddle.i0(x)
expected = np.array([1.3892714e+38], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=1e-05, atol=0)
