# It reads the indices as int64, and raises for int32 ones, which the constructors accept.
# sparse_transpose, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) The
# type of data we are trying to retrieve (int64) does not match the type of ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_structure.py::TestSparseTranspose::test[witness-sparse-kernels-need-int64-indices]

import numpy as np
import paddle

x = paddle.sparse.sparse_coo_tensor(np.array([[0], [0]], "int32"), np.array([1.0]), [1, 1])
print(paddle.sparse.transpose(x, [1, 0]))
