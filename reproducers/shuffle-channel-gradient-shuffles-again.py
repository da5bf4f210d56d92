# The gradient of the channels is not put back in their order.
# shuffle_channel, grad check, eager path, float32, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_shuffles.py::TestShuffleChannel::test[witness-shuffle-channel-gradient-shuffles-again]

import numpy as np
import paddle

x_values = np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0], "float32").reshape([1, 6, 1, 1])
out_grad = np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5], "float32").reshape([1, 6, 1, 1])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle._C_ops.shuffle_channel(x, 2)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle._C_ops.shuffle_channel(x, 2)
    return out.numpy()

steps = [0.003 * np.eye(1, 6, i, "float32").reshape([1, 6, 1, 1]) for i in [4]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 0.006 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[4]], expected, rtol=0, atol=0.018)
