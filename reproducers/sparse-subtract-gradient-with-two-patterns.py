# If the operands have different patterns, the gradient of y is written beyond its memory.
# sparse_subtract, grad check, eager path, float64, cpu: the process dies or hangs. It shows only in
# some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_arithmetic.py::TestSparseSubtract::test[witness-sparse-subtract-gradient-with-two-patterns]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB
from paddle.base import core

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = core.eager.sparse_coo_tensor(
    paddle.to_tensor(np.array([[1, 2, 3]])), paddle.to_tensor(np.array([1.0, 2.0, 4.0])),
    [6], False,
)
y = core.eager.sparse_coo_tensor(
    paddle.to_tensor(np.array([[2, 4, 5]])), paddle.to_tensor(np.array([3.0, 0.5, 5.0])),
    [6], False,
)
out = paddle.sparse.subtract(x, y)
out.backward(paddle.sparse.sparse_coo_tensor(np.array([[1, 2, 3, 4, 5]]), np.array([3.0, -2.0, 0.5, 2.0, -1.5]), [6]))
print(x.grad, y.grad)
