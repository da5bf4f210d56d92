# If the batch axes of two integer operands must be broadcast, as 2x1 with 3, matmul ends the
# process.
# matmul_v2, output check, eager path, int64, cpu: the process dies or hangs. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestMatmul::test[witness-integer-matmul-of-broadcast-batches-crashes]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array([[[[-6], [7]]], [[[3], [-9]]]]))
y = paddle.to_tensor(np.array([[[2]], [[-8]]]))
print(paddle.linalg.matmul(x, y, False, False))
