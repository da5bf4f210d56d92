# The backward pass of pinv raises for most batches of complex matrices.
# api.pinv, grad check, eager path, complex128, cpu: raised ValueError: (InvalidArgument) Broadcast
# dimension mismatch. Operands could not be broadcast together with the ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_inverses.py::TestPinv::test[witness-complex-pinv-gradient-raises]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0, 2, 2], "complex128"), stop_gradient=False)
out = paddle.linalg.pinv(x=x)
out.backward(paddle.to_tensor(np.zeros([0, 2, 2], "complex128")))
print(x.grad)
