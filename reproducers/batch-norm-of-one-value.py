# In training with one value a channel, it returns x and computes no statistics. That value is its
# own mean, so the documented formula gives the bias.
# api.batch_norm, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestFunctionalBatchNorm::test[witness-batch-norm-of-one-value]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0]]))
running_mean = paddle.to_tensor(np.array([2.0]))
running_var = paddle.to_tensor(np.array([0.9]))
out = paddle.nn.functional.batch_norm(x=x, running_mean=running_mean, running_var=running_var, epsilon=0.0009765625, training=True, momentum=1.0)
expected = np.array([[0.0]])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
