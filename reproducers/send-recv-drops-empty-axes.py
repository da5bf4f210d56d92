# For an empty x and a given out_size, the result has only its first axis.
# graph_send_recv, output check, eager path, float64, cpu: Out: shape is [4], expected [4, 0].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_message_passing.py::TestSendURecv::test[witness-send-recv-drops-empty-axes]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([1, 0], "float64"))
src_index = paddle.to_tensor(np.array([0]))
dst_index = paddle.to_tensor(np.array([0]))
out = paddle._C_ops.send_u_recv(x, src_index, dst_index, "SUM", [4])
got, expected = out.numpy().shape, (4, 0)
assert got == expected, f"got {got}, expected {expected}"
