# The maximum or minimum of the messages can drop a NaN, which hides it.
# graph_send_recv, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_message_passing.py::TestSendURecv::test[witness-send-recv-drops-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0, np.nan, 0.5]))
src_index = paddle.to_tensor(np.array([0, 1]))
dst_index = paddle.to_tensor(np.array([2, 2]))
out = paddle._C_ops.send_u_recv(x, src_index, dst_index, "MAX", [0])
expected = np.array([0.0, 0.0, np.nan])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
