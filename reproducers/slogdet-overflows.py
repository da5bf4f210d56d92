# The logarithm is infinite where the determinant overflows or underflows, which is the case that
# slogdet is for. NumPy gives the finite value.
# slogdet_v2, output check, eager path, float32, cpu: wrong logdet.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_determinants.py::TestSlogdetWithTwoOutputs::test[witness-slogdet-overflows]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([
    -3.2133667e+08, 3.4161587e+09, -1.6629866e+09, 8.787752e+08, 3.2258675e+10,
    3.0314326e+10, -3.3026214e+08, 1.6010566e+09, 2.6225029e+08, -1.3391734e+09,
    9.0398765e+08, 3.326e+10, 2.3677025e+09, -1.7593381e+09, -3.1635538e+09,
    -1.5581861e+09, 1.0331495e+08, 2.4187423e+10, -5.4697914e+08, -3.1147773e+09,
    -1.8306684e+09, -1.3606474e+09, -7.907504e+08, 3.1029076e+10, 2.6062835e+09,
], "float32").reshape([5, 5]))
logdet = paddle.utils.flatten(paddle._C_ops.slogdet_v2(x))[1]
expected = np.array(120.627495, "float32")
np.testing.assert_allclose(logdet.numpy(), expected, rtol=1.3e-05, atol=0)
