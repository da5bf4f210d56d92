# Small arguments lose their digits. In float32, 1e-3 keeps four and 1e-8 gives 0. In float64, 1e-17
# gives 0.
# erfinv, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_special_functions.py::TestErfinv::test[witness-erfinv-near-zero]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-3e-13]))
out = paddle.erfinv(x)
expected = np.array([-2.65868e-13])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.7e-06, atol=0)
