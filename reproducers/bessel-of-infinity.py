# An infinity gives NaN, as in SciPy. The limit is infinite.
# i0, output check, eager path, float64, cpu: wrong out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_special_functions.py::TestI0::test[witness-bessel-of-infinity]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-np.inf]))
out = paddle.i0(x)
expected = np.array([np.inf])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
