# The kernel does not count a negative axis from the end, and writes out of bounds.
# api.slice_scatter, output check, eager path, float64, cpu: the process dies or hangs. It shows
# only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_set_value.py::TestSliceScatter::test[witness-set-value-negative-axis]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array([[1.0]]))
value = paddle.to_tensor(np.array([[2.0]]))
print(paddle.slice_scatter(x=x, value=value, axes=[-1], starts=[0], ends=[-1], strides=[2]))
