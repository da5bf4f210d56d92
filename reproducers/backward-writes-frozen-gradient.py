# The backward kernel writes the gradient of an input that is frozen, and raises or kills the
# process. Some do so only if an operand is empty.
# api.stack, grad check, eager path, float64, cpu: the process dies or hangs. x0 is frozen.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_concat.py::TestPublicStack::test[witness-backward-writes-frozen-gradient-2]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x0 = paddle.to_tensor(np.zeros([0], "float64"))
x1 = paddle.to_tensor(np.zeros([0], "float64"), stop_gradient=False)
out = paddle.stack(x=[x0, x1], axis=1)
out.backward(paddle.to_tensor(np.zeros([0, 2], "float64")))
print(x1.grad)
