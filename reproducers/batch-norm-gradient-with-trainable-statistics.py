# In inference with trainable statistics, the output uses the statistics of the batch, but the
# gradient does not.
# batch_norm, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestBatchNorm::test[witness-batch-norm-gradient-with-trainable-statistics]

import numpy as np
import paddle

x_values = np.array([[[1.0, 2.0]], [[4.0, 3.0]]])
y_grad = np.array([[[1.0, 3.0]], [[-2.0, 0.5]]])
x = paddle.to_tensor(x_values, stop_gradient=False)
mean = paddle.to_tensor(np.array([2.5]), stop_gradient=False)
variance = paddle.to_tensor(np.array([0.8]), stop_gradient=False)
y = paddle.nn.functional.batch_norm(x, mean, variance, momentum=0.75, epsilon=0.0009765625, use_global_stats=False)
y.backward(paddle.to_tensor(y_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    y = paddle.nn.functional.batch_norm(x, mean, variance, momentum=0.75, epsilon=0.0009765625, use_global_stats=False)
    return y.numpy()

steps = [1e-06 * np.eye(1, 4, i).reshape([2, 1, 2]) for i in [0]]  # central differences
expected = [np.vdot(y_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.0023)
