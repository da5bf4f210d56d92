# With a mean or a sum, it writes a zero for each ignored label beyond its result of one element.
# The process dies or hangs, often in a later call.
# nll_loss, output check, eager path, float64, cpu: the process dies or hangs. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_cross_entropy.py::TestNllLoss::test[witness-nll-loss-ignored-label-corrupts-memory]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0]).reshape([2, 2, 2, 1]))
label = paddle.to_tensor(np.array([[[1], [0]], [[1], [1]]]))
print(paddle.nn.functional.nll_loss(x, label, ignore_index=1))
