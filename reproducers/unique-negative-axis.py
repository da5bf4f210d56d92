# A negative axis is used as it is, so the kernel goes beyond the list of sizes.
# unique, output check, eager path, float64, cpu: raised MemoryError: (ResourceExhausted) Fail to
# alloc memory of 1118418494501184 size, error code is 12. [Hint: ... It shows only in some runs, so
# a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_counting.py::TestUnique::test[witness-unique-negative-axis]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.array([[[1.0]]]))
print(paddle._C_ops.unique(x, False, False, False, [-3], paddle.int64))
