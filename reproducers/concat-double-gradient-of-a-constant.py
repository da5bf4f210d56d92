# The second order of concat fails if one member has no gradient, as the zeros of block_diag have
# none. Eager raises, and a program crashes while it is built.
# api.block_diag, grad2 check, eager path, float64, cpu: raised SystemError: (Fatal) Unable to fill
# empty grad inputs due to empty GradSlotMeta. It is the gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_diagonals.py::TestBlockDiag::test[witness-concat-double-gradient-of-a-constant]

import numpy as np
import paddle

inputs0 = paddle.to_tensor(np.array([[1.0]]), stop_gradient=False)
inputs1 = paddle.to_tensor(np.array([[2.0]]), stop_gradient=False)
cotangent_of_out = paddle.to_tensor(np.array([[1.0, 3.0], [-2.0, 0.5]]), stop_gradient=False)
out = paddle.block_diag(inputs=[inputs0, inputs1])
[gradient_of_inputs0, gradient_of_inputs1] = paddle.grad([out], [inputs0, inputs1], [cotangent_of_out], create_graph=True)
paddle.autograd.backward([gradient_of_inputs0, gradient_of_inputs1], [paddle.to_tensor(np.array([[1.0]])), paddle.to_tensor(np.array([[3.0]]))])
print(inputs0.grad, inputs1.grad, cotangent_of_out.grad)
