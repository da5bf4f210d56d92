# For two batches of different ranks, the gradient raises if the one with fewer axes is broadcast.
# The decomposed gradient is not summed back if the other is.
# matmul_v2, grad check, eager path, float64, cpu: raised ValueError: (InvalidArgument) Input
# dimension size should be equal to 2, but received dimension size is 3. ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestMatmul::test[witness-matmul-gradient-of-crossed-broadcast]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[1.0]]], [[[2.0]]]]), stop_gradient=False)
y = paddle.to_tensor(np.array([[[4.0]]]), stop_gradient=False)
out = paddle.linalg.matmul(x, y, False, False)
out.backward(paddle.to_tensor(np.array([[[[1.0]]], [[[3.0]]]])))
print(x.grad, y.grad)
