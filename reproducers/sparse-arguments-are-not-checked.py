# It does not check the axis, or that the shapes fit together. It returns some result, even one with
# a negative size, or crashes.
# sparse_softmax, refusal check, eager path, float64, cpu: the process dies or hangs. It shows only
# in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_layers.py::TestSparseSoftmax::test[witness-sparse-arguments-are-not-checked]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
with np.testing.assert_raises(Exception):
    x = paddle.sparse.sparse_coo_tensor(np.array([[0]]), np.array([1.0]), [1])
    print(paddle.sparse.nn.functional.softmax(x, axis=1))
