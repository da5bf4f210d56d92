# An infinite scale gives NaN, where the documented formula gives an infinity.
# batch_norm, output check, eager path, float64, cpu: wrong Y.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestBatchNorm::test[witness-batch-norm-infinite-scale]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0, 2.0, 4.0, 3.0], [0.5, 5.0, 1.5, 7.0]]))
mean = paddle.to_tensor(np.array([1.5, 2.5, 1.0, 2.0]))
variance = paddle.to_tensor(np.array([0.9, 0.7, 0.75, 0.8]))
scale = paddle.to_tensor(np.array([1.0, np.inf, 1.0, -np.inf]))
y = paddle.nn.functional.batch_norm(x, mean, variance, momentum=0.75, epsilon=0.0009765625, use_global_stats=False, weight=scale)
expected = np.array([0.992278, -np.inf, 0.999688, np.inf, -0.992278, np.inf, -0.999688, -np.inf]).reshape([2, 4])
np.testing.assert_allclose(y.numpy(), expected, rtol=9.7e-06, atol=0)
