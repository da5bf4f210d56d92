# The eager double gradient uses add, which has no bfloat16 kernel on the CPU.
# elementwise_mul, grad2 check, eager path, bfloat16, cpu: raised RuntimeError: (NotFound) The
# kernel with key (CPU, Undefined(AnyLayout), bfloat16) of kernel `add` is not ... It is the
# gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_arithmetic.py::TestMultiply::test[witness-double-gradient-needs-bfloat16-add]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([16256], "uint16"), stop_gradient=False)
y = paddle.to_tensor(np.array([16384], "uint16"), stop_gradient=False)
cotangent_of_out = paddle.to_tensor(np.array([16256], "uint16"), stop_gradient=False)
out = paddle.multiply(x, y)
[gradient_of_x, gradient_of_y] = paddle.grad([out], [x, y], [cotangent_of_out], create_graph=True)
paddle.autograd.backward([gradient_of_x, gradient_of_y], [paddle.to_tensor(np.array([16256], "uint16")), paddle.to_tensor(np.array([16448], "uint16"))])
print(x.grad, y.grad, cotangent_of_out.grad)
