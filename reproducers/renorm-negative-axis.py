# With a negative axis, the operator reads beyond the list of sizes. paddle.renorm hides this.
# renorm, output check, eager path, float64, cpu: the process dies or hangs. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_scaling_by_norm.py::TestRenorm::test[witness-renorm-negative-axis]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array([[[2.0]]]))
print(paddle._C_ops.renorm(x, 2.0, -1, 2.0))
