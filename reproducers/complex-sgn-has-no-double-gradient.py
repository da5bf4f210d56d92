# For complex numbers, the double gradient of sgn raises an error about a cast.
# api.sgn, grad2 check, eager path, complex128, cpu: raised NotImplementedError: (Unimplemented)
# Data type (complex128) is not supported when casting data type. It is the gradient of the
# gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_signs.py::TestSgn::test[witness-complex-sgn-has-no-double-gradient]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1+4j]), stop_gradient=False)
cotangent_of_out = paddle.to_tensor(np.array([1+3j]), stop_gradient=False)
out = paddle.sgn(x=x)
[gradient_of_x] = paddle.grad([out], [x], [cotangent_of_out], create_graph=True)
gradient_of_x.backward(paddle.to_tensor(np.array([1+3j])))
print(x.grad, cotangent_of_out.grad)
