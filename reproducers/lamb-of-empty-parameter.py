# With an empty parameter it does not advance the powers of the betas. adam does.
# lamb, output check, eager path, float32, cpu: wrong Beta1Pow and Beta2Pow.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_adam.py::TestLamb::test[witness-lamb-of-empty-parameter]

import numpy as np
import paddle

param = paddle.to_tensor(np.zeros([0], "float32"))
grad = paddle.to_tensor(np.zeros([0], "float32"))
learning_rate = paddle.to_tensor(np.array([0.125], "float32"))
moment1 = paddle.to_tensor(np.zeros([0], "float32"))
moment2 = paddle.to_tensor(np.zeros([0], "float32"))
beta1_pow = paddle.to_tensor(np.array([0.6699219], "float32"))
beta2_pow = paddle.to_tensor(np.array([0.90914917], "float32"))
results = paddle.utils.flatten(paddle._C_ops.lamb_(param, grad, learning_rate, moment1, moment2, beta1_pow, beta2_pow, None, None, 0.25, 0.875, 0.96875, 0.015625, False, False))
beta1_pow_new, beta2_pow_new = beta1_pow, beta2_pow
expected = np.array([0.58618164], "float32")
np.testing.assert_allclose(beta1_pow_new.numpy(), expected, rtol=2.1e-05, atol=0)
expected = np.array([0.88073826], "float32")
np.testing.assert_allclose(beta2_pow_new.numpy(), expected, rtol=2.1e-05, atol=0)
