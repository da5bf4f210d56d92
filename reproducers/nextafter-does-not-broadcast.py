# It refuses to broadcast, though the documentation asks only for broadcastable shapes. A 0-D
# operand is accepted, and the kernel then reads past it or leaves the result unwritten.
# nextafter, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) x and y
# must have same shape, but x.shape = 1, 1, 1, y.shape = 1, 1. [Hint: ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_binary_functions.py::TestNextafter::test[witness-nextafter-does-not-broadcast]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[1.0]]]))
y = paddle.to_tensor(np.array([[2.0]]))
print(paddle.nextafter(x, y))
