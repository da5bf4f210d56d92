# If one factor of a product is empty, the double gradient gives the other an empty gradient, and a
# later reshape raises.
# api.outer, grad2 check, eager path, float64, cpu: raised ValueError: (InvalidArgument) The 'shape'
# in ReshapeOp is invalid. The input tensor X'size must be equal to ... It is the gradient of the
# gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_vector_products.py::TestOuter::test[witness-double-gradient-of-empty-product]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0], "float64"), stop_gradient=False)
y = paddle.to_tensor(np.array([1.0]), stop_gradient=False)
cotangent_of_out = paddle.to_tensor(np.zeros([0, 1], "float64"), stop_gradient=False)
out = paddle.outer(x=x, y=y)
[gradient_of_x, gradient_of_y] = paddle.grad([out], [x, y], [cotangent_of_out], create_graph=True)
paddle.autograd.backward([gradient_of_x, gradient_of_y], [paddle.to_tensor(np.zeros([0], "float64")), paddle.to_tensor(np.array([3.0]))])
print(x.grad, y.grad, cotangent_of_out.grad)
