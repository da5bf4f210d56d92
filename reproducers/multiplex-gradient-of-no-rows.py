# For inputs without rows, the backward pass divides by zero, and the process dies.
# multiplex, grad check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_gather.py::TestMultiplex::test[witness-multiplex-gradient-of-no-rows]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x0 = paddle.to_tensor(np.zeros([0, 1], "float64"), stop_gradient=False)
x1 = paddle.to_tensor(np.zeros([0, 1], "float64"), stop_gradient=False)
ids = paddle.to_tensor(np.zeros([0, 1], "int32"))
out = paddle.multiplex([x0, x1], ids)
out.backward(paddle.to_tensor(np.zeros([0, 1], "float64")))
print(x0.grad, x1.grad)
