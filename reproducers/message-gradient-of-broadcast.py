# The gradient of an operand with fewer axes than the other is summed over the wrong axes.
# graph_send_uv, grad check, eager path, float64, cpu: wrong gradient of x.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_message_passing.py::TestSendUV::test[witness-message-gradient-of-broadcast]

import numpy as np
import paddle

x_values = np.array([[[1.0], [2.0]]])
out_grad = np.array([[[[1.0], [3.0]], [[-2.0], [0.5]]]])
x = paddle.to_tensor(x_values, stop_gradient=False)
y = paddle.to_tensor(np.array([[[[4.0]], [[3.0]]]]), stop_gradient=False)
src_index = paddle.to_tensor(np.array([0]))
dst_index = paddle.to_tensor(np.array([0]))
out = paddle._C_ops.send_uv(x, y, src_index, dst_index, "ADD")
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle._C_ops.send_uv(x, y, src_index, dst_index, "ADD")
    return out.numpy()

steps = [2e-06 * np.eye(1, 2, i).reshape([1, 2, 1]) for i in [1]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 4e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[1]], expected, rtol=0, atol=0.005)
