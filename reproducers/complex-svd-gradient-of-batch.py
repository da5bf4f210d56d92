# For a batch of complex matrices, the gradient raises an error about shapes. Where the sizes happen
# to fit, it is wrong.
# svd, grad check, eager path, complex128, cpu: raised ValueError: (InvalidArgument) In operator
# matmul, the [2] dimension of Input(X) must be equal to the [0] ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_svd.py::TestSvd::test[witness-complex-svd-gradient-of-batch]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([
    0.24253562503633308+0.9701425001453319j, 0.5547001962252291+0.8320502943378436j,
]).reshape([2, 1, 1]), stop_gradient=False)
s = paddle.utils.flatten(paddle.linalg.svd(x))[1]
s.backward(paddle.to_tensor(np.array([[1.0], [3.0]])))
print(x.grad)
