# In float32 the gradient is wrong below about -7.
# digamma, grad check, eager path, float32, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_special_functions.py::TestDigamma::test[witness-digamma-gradient-below-zero]

import numpy as np
import paddle

x_values = np.array([-7.5], "float32")
out_grad = np.array([1.0], "float32")
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle.digamma(x)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.digamma(x)
    return out.numpy()

steps = [7e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values.astype("float64") + h) - forward(x_values.astype("float64") - h)) / 1.4e-05 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.003)
