# Two empty complex tensors may be said to differ.
# accuracy_check, output check, eager path, complex64, cpu: raised RuntimeError:
# (PreconditionNotMet) Accuracy check failed, kernel name case, res index -1 [Hint: Expected val ...
# It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/logic/test_closeness.py::TestAccuracyCheck::test[witness-accuracy-check-of-empty-complex]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.zeros([0], "complex64"))
y = paddle.to_tensor(np.zeros([0], "complex64"))
print(paddle._C_ops.accuracy_check(x, y, "case", 1e-05, 1e-08, False))
