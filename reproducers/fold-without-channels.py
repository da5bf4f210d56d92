# With no channels it raises an internal error. The result is empty.
# fold, output check, eager path, float64, cpu: raised RuntimeError: (PreconditionNotMet) Tensor's
# dimension is out of bound.Tensor's dimension must be equal or ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_patches.py::TestFold::test[witness-fold-without-channels]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([1, 0, 9], "float64"))
print(paddle.nn.functional.fold(x, [5, 4], [3, 2], strides=[1, 1], paddings=[0, 0, 0, 0], dilations=[1, 1]))
