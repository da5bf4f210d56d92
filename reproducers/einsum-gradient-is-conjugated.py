# With one complex operand, the gradient is the conjugate of the right one.
# einsum, grad check, eager path, complex64, cpu: wrong gradient of Operands0.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_contractions.py::TestEinsum::test[witness-einsum-gradient-is-conjugated]

import numpy as np
import paddle

operands0_values = np.array([[[1+4j]]], "complex64")
out_grad = np.array([[1+3j]], "complex64")
operands0 = paddle.to_tensor(operands0_values, stop_gradient=False)
out = paddle.utils.flatten(paddle._C_ops.einsum([operands0], "ijk->ki"))[0]
out.backward(paddle.to_tensor(out_grad))

def forward(operands0_values):
    operands0 = paddle.to_tensor(operands0_values)
    out = paddle.utils.flatten(paddle._C_ops.einsum([operands0], "ijk->ki"))[0]
    return out.numpy()

steps = [4e-06j * np.eye(1, 1, i, "complex128").reshape([1, 1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(operands0_values.astype("complex128") + h) - forward(operands0_values.astype("complex128") - h)).real / 8e-06 for h in steps]
np.testing.assert_allclose((np.zeros([1, 1, 1], "complex64") if operands0.grad is None else operands0.grad.numpy()).ravel()[[0]].imag, expected, rtol=0, atol=0.006)
