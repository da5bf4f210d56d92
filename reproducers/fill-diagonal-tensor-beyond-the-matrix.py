# If the offset lies beyond the matrix, the diagonal is taken to have a negative length, and an
# empty y is refused.
# fill_diagonal_tensor, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument)
# The dims should be 1 x -1, but get 1 x 0 in fill tensor Y [Hint: Expected ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_set_value.py::TestFillDiagonalTensor::test[witness-fill-diagonal-tensor-beyond-the-matrix]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([1, 1, 0], "float64"))
y = paddle.to_tensor(np.zeros([1, 0], "float64"))
print(paddle._C_ops.fill_diagonal_tensor(x, y, 1, 0, 2))
