# The kernels read the size of a negative axis from outside the shape, and then crash or raise.
# paddle.fft hides this.
# fft_r2c, output check, eager path, float64, cpu: the process dies or hangs. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_fft.py::TestRealToComplex::test[witness-fft-negative-axis]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array([[1.0]]))
print(paddle._C_ops.fft_r2c(x, [-2, 1], "backward", True, True))
