# It computes 2 ** y first, which can overflow or underflow. So float32 ldexp(2 ** -100, 130) is inf
# and not 2 ** 30.
# api.ldexp, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_binary_functions.py::TestLdexp::test[witness-ldexp-power-overflows]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([8e-31], "float32"))
y = paddle.to_tensor(np.array([130], "int32"))
out = paddle.ldexp(x=x, y=y)
expected = np.array([1.0889036e+09], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=1.1e-05, atol=0)
