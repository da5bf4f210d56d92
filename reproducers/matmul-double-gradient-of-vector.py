# The eager double gradient can get the shapes wrong when an operand is a vector.
# matmul_v2, grad2 check, eager path, float64, cpu: gradient of cotangent of Out: shape is [1],
# expected []. It is the gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestMatmul::test[witness-matmul-double-gradient-of-vector]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0]), stop_gradient=False)
y = paddle.to_tensor(np.array([4.0]), stop_gradient=False)
cotangent_of_out = paddle.to_tensor(np.array(1.0), stop_gradient=False)
out = paddle.linalg.matmul(x, y, False, False)
[gradient_of_x, gradient_of_y] = paddle.grad([out], [x, y], [cotangent_of_out], create_graph=True)
paddle.autograd.backward([gradient_of_x, gradient_of_y], [paddle.to_tensor(np.array([1.0])), paddle.to_tensor(np.array([3.0]))])
got, expected = cotangent_of_out.grad.numpy().shape, ()
assert got == expected, f"got {got}, expected {expected}"
