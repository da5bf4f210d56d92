# Each of the messages that tie for the maximum or minimum gets the whole gradient.
# graph_send_ue_recv, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_message_passing.py::TestSendUERecv::test[witness-tied-messages-each-get-the-gradient]

import numpy as np
import paddle

x_values = np.array([0.0])
y_values = np.array([0.7, 0.0, 0.0])
out_grad = np.array([1.0])
x = paddle.to_tensor(x_values, stop_gradient=False)
y = paddle.to_tensor(y_values, stop_gradient=False)
src_index = paddle.to_tensor(np.array([0, 0, 0]))
dst_index = paddle.to_tensor(np.array([0, 0, 0]))
out = paddle._C_ops.send_ue_recv(x, y, src_index, dst_index, "ADD", "MIN", [0])
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    y = paddle.to_tensor(np.array([0.7, 0.0, 0.0]))
    out = paddle._C_ops.send_ue_recv(x, y, src_index, dst_index, "ADD", "MIN", [0])
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)

def forward(y_values):
    x = paddle.to_tensor(np.array([0.0]))
    y = paddle.to_tensor(y_values)
    out = paddle._C_ops.send_ue_recv(x, y, src_index, dst_index, "ADD", "MIN", [0])
    return out.numpy()

# These are tied. Their gradients must add up to the slope of moving them together.
y_step = np.array([0.0, 1e-06, 1e-06])
expected = np.vdot(out_grad, forward(y_values + y_step) - forward(y_values - y_step)) / 2e-06
np.testing.assert_allclose((np.vdot(y_step, y.grad.numpy().ravel())).real / 1e-06, expected, rtol=0, atol=0.25)
