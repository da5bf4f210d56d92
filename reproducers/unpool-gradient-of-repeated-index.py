# Of the values that share an index only one reaches the output, but each gets the whole gradient.
# After overlapping max pooling, that counts a maximum several times.
# unpool, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling_indices.py::TestUnpool::test[witness-unpool-gradient-of-repeated-index]

import numpy as np
import paddle

x_values = np.array([[[[1.0, 2.0, 4.0]]]])
out_grad = np.resize(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0]), [1, 1, 9, 15])
x = paddle.to_tensor(x_values, stop_gradient=False)
indices = paddle.to_tensor(np.array([[[[2, 2, 9]]]], "int32"))
out = paddle._C_ops.unpool(x, indices, [2, 3], [2, 3], [0, 0], [9, 15], "NCHW")
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle._C_ops.unpool(x, indices, [2, 3], [2, 3], [0, 0], [9, 15], "NCHW")
    return out.numpy()

steps = [1e-06 * np.eye(1, 3, i).reshape([1, 1, 1, 3]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.002)
