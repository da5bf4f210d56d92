# The eager double gradient of the operand with fewer axes has further axes of size 1.
# matmul_v2, grad2 check, eager path, float64, cpu: gradient of Y: shape is [1, 1, 1], expected [1,
# 1]. It is the gradient of the gradient.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestMatmul::test[witness-matmul-double-gradient-keeps-batch-axis]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[1.0]]]), stop_gradient=False)
y = paddle.to_tensor(np.array([[2.0]]), stop_gradient=False)
cotangent_of_out = paddle.to_tensor(np.array([[[1.0]]]), stop_gradient=False)
out = paddle.matmul(x, y)
[gradient_of_x, gradient_of_y] = paddle.grad([out], [x, y], [cotangent_of_out], create_graph=True)
paddle.autograd.backward([gradient_of_x, gradient_of_y], [paddle.to_tensor(np.array([[[1.0]]])), paddle.to_tensor(np.array([[3.0]]))])
got, expected = y.grad.numpy().shape, (1, 1)
assert got == expected, f"got {got}, expected {expected}"
