# The kernel does not count a negative axis from the end, and reads out of bounds.
# paddle.take_along_axis hides this.
# take_along_axis, output check, eager path, float64, cpu: raised IndexError: (OutOfRange) Variable
# value (index) of gather cpu kernel, expected >= 0 and < 0, but got 0.Please ... It shows only in
# some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_gather.py::TestTakeAlongAxis::test[witness-take-along-axis-negative-axis]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

input = paddle.to_tensor(np.array([[1.0]]))
index = paddle.to_tensor(np.array([[0]], "int32"))
print(paddle._C_ops.take_along_axis(input, index, -2))
