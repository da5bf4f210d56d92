# An offset beyond the matrix gives a negative size and an obscure error. NumPy and 3.3.1 return an
# empty vector.
# diag_v2, output check, eager path, float64, cpu: raised RuntimeError: (PreconditionNotMet) The
# meta data must be valid when call the mutable data function. [Hint: ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_diagonals.py::TestDiag::test[witness-diag-offset-beyond-the-matrix]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0]]))
print(paddle.diag(x, offset=3, padding_value=0.0))
