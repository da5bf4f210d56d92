# With the maximum or minimum over a repeated edge, the gradient is counted once for each repeat.
# graph_send_recv, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_message_passing.py::TestSendURecv::test[witness-send-recv-gradient-of-repeated-edge]

import numpy as np
import paddle

x_values = np.array([[1.0]])
out_grad = np.array([[-1.101972719160643]])
x = paddle.to_tensor(x_values, stop_gradient=False)
src_index = paddle.to_tensor(np.array([0, 0]))
dst_index = paddle.to_tensor(np.array([0, 0]))
out = paddle._C_ops.send_u_recv(x, src_index, dst_index, "MAX", [0])
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle._C_ops.send_u_recv(x, src_index, dst_index, "MAX", [0])
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.0011)
