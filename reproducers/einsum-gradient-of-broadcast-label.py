# If a label is summed over, and one operand has the size 1 for it, the backward pass raises. The
# forward pass broadcasts that operand.
# einsum, grad check, eager path, float64, cpu: raised RuntimeError: (PreconditionNotMet) Tensor's
# dimension is out of bound.Tensor's dimension must be equal or ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_contractions.py::TestEinsum::test[witness-einsum-gradient-of-broadcast-label]

import numpy as np
import paddle

operands0 = paddle.to_tensor(np.array([[1.0, 2.0], [4.0, 3.0]]), stop_gradient=False)
operands1 = paddle.to_tensor(np.array([[0.5, 5.0]]), stop_gradient=False)
out = paddle.utils.flatten(paddle._C_ops.einsum([operands0, operands1], "ij,ij->j"))[0]
out.backward(paddle.to_tensor(np.array([1.0, 3.0])))
print(operands0.grad, operands1.grad)
