# If the norm of the gradient is NaN, the other elements are applied without any clipping.
# dpsgd, output check, eager path, float64, cpu: wrong ParamOut.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_sgd.py::TestDpsgd::test[witness-dpsgd-ignores-nan-norm]

import numpy as np
import paddle

param = paddle.to_tensor(np.array([np.nan, 2.0]))
grad = paddle.to_tensor(np.array([np.nan, 0.3]))
learning_rate = paddle.to_tensor(np.array([0.1]))
param_out = paddle._C_ops.dpsgd(param, grad, learning_rate, 2.0, 16.0, 0.0, 0)
expected = np.array([np.nan, np.nan])
np.testing.assert_allclose(param_out.numpy(), expected, rtol=0, atol=0)
