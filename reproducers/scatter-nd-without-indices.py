# With no indices, the empty updates are added to the whole result. That fails, or gives an empty
# tensor. A static graph gives zeros.
# api.scatter_nd, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument)
# Broadcast dimension mismatch. Operands could not be broadcast together with the ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestScatterNd::test[witness-scatter-nd-without-indices]

import numpy as np
import paddle

index = paddle.to_tensor(np.zeros([0, 1], "int64"))
updates = paddle.to_tensor(np.zeros([0, 25], "float64"))
print(paddle.scatter_nd(index=index, updates=updates, shape=[4, 25]))
