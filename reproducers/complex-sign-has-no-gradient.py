# The sign x / |x| of a complex number or determinant gets no gradient, though it turns with x.
# slogdet_v2, grad check, eager path, complex128, cpu: wrong gradient of x.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_determinants.py::TestSlogdetWithTwoOutputs::test[witness-complex-sign-has-no-gradient]

import numpy as np
import paddle

x_values = np.array([[[1+0.125j, 3.75+1.25j], [3.25+1j, 0.5+0.75j]]])
sign_grad = np.array([1+3j])
logdet_grad = np.array([3.0])
x = paddle.to_tensor(x_values, stop_gradient=False)
results = paddle.utils.flatten(paddle._C_ops.slogdet_v2(x))
sign, logdet = results[0], results[1]
paddle.autograd.backward([sign, logdet], [paddle.to_tensor(sign_grad), paddle.to_tensor(logdet_grad)])

def forward(x_values):
    x = paddle.to_tensor(x_values)
    results = paddle.utils.flatten(paddle._C_ops.slogdet_v2(x))
    sign, logdet = results[0], results[1]
    return np.concatenate([sign.numpy(), logdet.numpy()], axis=None)

steps = [4e-06 * np.eye(1, 4, i, "complex128").reshape([1, 2, 2]) for i in [1]]  # central differences
expected = [np.vdot(np.concatenate([sign_grad, logdet_grad], axis=None), forward(x_values + h) - forward(x_values - h)).real / 8e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[1]].real, expected, rtol=0, atol=0.00015)
