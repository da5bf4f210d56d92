# A negative axis is not counted from the end, so the kernel reads beyond the list of sizes.
# api.gather, output check, eager path, float64, cpu: raised IndexError: (OutOfRange) The element of
# Index must be less than the size of input dim size of axis which is ... It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_gather.py::TestGatherFunction::test[witness-gather-negative-axis]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.array([[1.0]]))
index = paddle.to_tensor(np.array(0))
print(paddle.gather(x=x, index=index, axis=-1))
