# If x is broadcast in a sum or a mean, its gradient is built with out_size rows. More rows than x
# has corrupt the heap, and fewer make it fail.
# graph_send_ue_recv, grad check, eager path, float64, cpu: raised IndexError: (OutOfRange) The end
# row index is out of bound. [Hint: Expected end_idx <= meta_.dims[0], but ... It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_message_passing.py::TestSendUERecv::test[witness-send-ue-recv-gradient-with-out-size]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.array([[1.0], [2.0], [4.0]]), stop_gradient=False)
y = paddle.to_tensor(np.array([[3.0, 0.5], [5.0, 1.5]]), stop_gradient=False)
src_index = paddle.to_tensor(np.array([0, 2]))
dst_index = paddle.to_tensor(np.array([1, 0]))
out = paddle.utils.flatten(paddle._C_ops.send_ue_recv(x, y, src_index, dst_index, "ADD", "SUM", [2]))[0]
out.backward(paddle.to_tensor(np.array([[1.0, 3.0], [-2.0, 0.5]])))
print(x.grad, y.grad)
