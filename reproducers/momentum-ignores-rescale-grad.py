# rescale_grad has no effect, though the documentation says that the gradient is multiplied by it.
# momentum, output check, eager path, float64, cpu: wrong Param and Velocity.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_sgd.py::TestMomentum::test[witness-momentum-ignores-rescale-grad]

import numpy as np
import paddle

param = paddle.to_tensor(np.array([1.0]))
grad = paddle.to_tensor(np.array([2.0]))
learning_rate = paddle.to_tensor(np.array([0.1]))
velocity = paddle.to_tensor(np.array([4.0]))
results = paddle.utils.flatten(paddle._C_ops.momentum_(param, grad, velocity, learning_rate, None, 0.75, False, "", 0.0, False, 0.5))
param_new, velocity_new = param, velocity
expected = np.array([0.6])
np.testing.assert_allclose(param_new.numpy(), expected, rtol=2.1e-07, atol=0)
expected = np.array([4.0])
np.testing.assert_allclose(velocity_new.numpy(), expected, rtol=2.1e-07, atol=0)
