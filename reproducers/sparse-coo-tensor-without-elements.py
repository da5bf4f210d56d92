# It raises for a tensor that stores nothing, because it looks for the largest index though the
# shape is given.
# api.sparse_coo_tensor, output check, eager path, float64, cpu: raised ValueError:
# (InvalidArgument) Cannot perform reduction along an axis (1) that has a size of 0. [Hint: ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_structure.py::TestSparseCooTensorFunction::test[witness-sparse-coo-tensor-without-elements]

import numpy as np
import paddle

values = paddle.to_tensor(np.zeros([0], "float64"))
indices = paddle.to_tensor(np.zeros([2, 0], "int64"))
print(paddle.sparse.sparse_coo_tensor(values=values, indices=indices, shape=[4, 5]))
