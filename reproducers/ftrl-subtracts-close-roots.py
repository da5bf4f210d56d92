# It subtracts two square roots that are nearly equal, and multiplies by the parameter. With large
# values, float32 loses two or three digits.
# ftrl, output check, eager path, float32, cpu: wrong LinearAccumOut.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_adagrad.py::TestFtrl::test[witness-ftrl-subtracts-close-roots]

import numpy as np
import paddle

param = paddle.to_tensor(np.array([-0.45, 0.57, -0.28, -1200.0, 1600.0, -0.76, 1.5, 1.2, -0.43], "float32").reshape([3, 3]))
grad = paddle.to_tensor(np.array([0.041, -1.7, -0.81, 0.055, 1600.0, -0.18, -1.4, 1600.0, -0.52], "float32").reshape([3, 3]))
learning_rate = paddle.to_tensor(np.array([0.12], "float32"))
squared_accumulator = paddle.to_tensor(np.array([1.1, 2.6, 0.2, 0.29, 1.8, 0.49, 2.6, 1.7, 1200.0], "float32").reshape([3, 3]))
linear_accumulator = paddle.to_tensor(np.array([-0.79, -0.35, -0.14, -1.1, 1800.0, -0.032, 0.79, -1800.0, -0.27], "float32").reshape([3, 3]))
linear_accum_out = paddle.utils.flatten(paddle._C_ops.ftrl(param, squared_accumulator, linear_accumulator, grad, learning_rate, 0.5, 0.25, -0.5))[2]
expected = np.array([
    -0.745996, -5.520461, 0.16543399, 26.968557, -2.1312052e+07, -0.06777454, -7.1470513,
    -16186.968, -0.77601546,
], "float32").reshape([3, 3])
np.testing.assert_allclose(linear_accum_out.numpy(), expected, rtol=1.1e-05, atol=0.00023)
