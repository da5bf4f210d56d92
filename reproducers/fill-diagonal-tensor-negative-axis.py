# The kernel does not count a negative axis from the end, and writes out of bounds.
# Tensor.fill_diagonal_tensor hides this.
# fill_diagonal_tensor, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument)
# The dims should be 2 x 0, but get 1 x 0 in fill tensor Y [Hint: Expected ... It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_set_value.py::TestFillDiagonalTensor::test[witness-fill-diagonal-tensor-negative-axis]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.zeros([0, 1, 2], "float64"))
y = paddle.to_tensor(np.zeros([1, 0], "float64"))
print(paddle._C_ops.fill_diagonal_tensor(x, y, 1, 0, -1))
