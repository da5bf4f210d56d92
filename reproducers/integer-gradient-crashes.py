# The gradient kernel is registered for integers, and the backward pass ends the process there.
# unstack, grad check, eager path, int32, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_split.py::TestUnstack::test[witness-integer-gradient-crashes]

import contextlib
import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
with contextlib.suppress(Exception):  # it may refuse
    x = paddle.to_tensor(np.array([[[-9], [-2]]], "int32"), stop_gradient=False)
    y0 = paddle.utils.flatten(paddle.unstack(x, axis=1, num=2))[0]
    y0.backward(paddle.to_tensor(np.array([[1]], "int32")))
    print(x.grad)
