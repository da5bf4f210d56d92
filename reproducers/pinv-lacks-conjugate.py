# For a complex matrix, it returns the conjugate of the pseudo-inverse.
# api.pinv, output check, eager path, complex128, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_inverses.py::TestPinv::test[witness-pinv-refuses-complex]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[0.24253562503633308+0.9701425001453319j]]]))
out = paddle.linalg.pinv(x=x)
expected = np.array([[[0.242536-0.970143j]]])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.8e-06, atol=0)
