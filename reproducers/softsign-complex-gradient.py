# The complex gradient is not that of x / (1 + |x|), which is what the operator computes.
# softsign, grad check, eager path, complex128, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_activations.py::TestSoftsign::test[witness-softsign-complex-gradient]

import numpy as np
import paddle

x_values = np.array([1+4j])
out_grad = np.array([1+3j])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle.nn.functional.softsign(x)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.nn.functional.softsign(x)
    return out.numpy()

steps = [4e-06 * np.eye(1, 1, i, "complex128").reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)).real / 8e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]].real, expected, rtol=0, atol=0.00022)
