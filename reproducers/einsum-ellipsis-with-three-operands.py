# It refuses a valid equation of three operands with an ellipsis, which NumPy and Paddle 3 accept.
# api.einsum, output check, eager path, float64, cpu: raised ValueError: Einstein sum subscript
# 'aij' does not contain the correct number of indices for operand 0. ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_contractions.py::TestEinsumApi::test[witness-einsum-ellipsis-with-three-operands]

import numpy as np
import paddle

def einsum(operands, equation):
    return paddle.einsum(equation, *operands)

operands0 = paddle.to_tensor(np.array([[[1.0]]]))
operands1 = paddle.to_tensor(np.array([[[2.0]]]))
operands2 = paddle.to_tensor(np.array([4.0]))
print(einsum(operands=[operands0, operands1, operands2], equation="...ij,...jk,k"))
