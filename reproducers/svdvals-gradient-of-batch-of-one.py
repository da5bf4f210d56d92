# The gradient raises for a batch of one matrix.
# svdvals, grad check, eager path, float64, cpu: raised ValueError: (InvalidArgument) In operator
# matmul, the [1] dimension of Input(X) must be equal to the [1] ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_svd.py::TestSvdvals::test[witness-svdvals-gradient-of-batch-of-one]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[0.44721359549995787], [0.8944271909999157]]]), stop_gradient=False)
s = paddle.linalg.svdvals(x)
s.backward(paddle.to_tensor(np.array([[1.0]])))
print(x.grad)
