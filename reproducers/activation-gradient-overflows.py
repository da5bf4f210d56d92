# Far from zero, an exponential in the gradient overflows. The gradient is then NaN or infinite,
# though the true one is finite.
# api.silu, grad check, eager path, float64, cpu: wrong gradient of x.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_activations.py::TestSiluFunction::test[witness-activation-gradient-overflows]

import numpy as np
import paddle

x_values = np.array([-1000.0])
out_grad = np.array([1.0])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle.nn.functional.silu(x=x)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.nn.functional.silu(x=x)
    return out.numpy()

steps = [0.001 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 0.002 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)
