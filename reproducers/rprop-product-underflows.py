# It multiplies two gradients to compare their signs, and for very small ones the product is zero.
# rprop, output check, eager path, float32, cpu: wrong param and learning_rate.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_sgd.py::TestRprop::test[witness-rprop-product-underflows]

import numpy as np
import paddle

param = paddle.to_tensor(np.array([2e-38], "float32"))
grad = paddle.to_tensor(np.array([2e-38], "float32"))
prev = paddle.to_tensor(np.array([2e-38], "float32"))
learning_rate = paddle.to_tensor(np.array([0.5], "float32"))
learning_rate_range = paddle.to_tensor(np.array([0.25, 1.0], "float32"))
etas = paddle.to_tensor(np.array([0.5, 1.5], "float32"))
results = paddle.utils.flatten(paddle._C_ops.rprop_(param, grad, prev, learning_rate, None, learning_rate_range, etas, False))
param_new, learning_rate_new = param, learning_rate
expected = np.array([-0.75], "float32")
np.testing.assert_allclose(param_new.numpy(), expected, rtol=2.1e-05, atol=0)
expected = np.array([0.75], "float32")
np.testing.assert_allclose(learning_rate_new.numpy(), expected, rtol=2.1e-05, atol=0)
