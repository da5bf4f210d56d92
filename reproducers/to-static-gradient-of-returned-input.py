# Under to_static, a function that returns its input gives it a gradient of zero.
# api.atleast_1d, grad check, jit path, float64, cpu: wrong gradient of x.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_reshape.py::TestAtLeast1d::test[witness-to-static-gradient-of-returned-input]

import numpy as np
import paddle

def compiled(function):
    def traced(function, arguments, keywords):
        return function(*arguments, **keywords)

    static = paddle.jit.to_static(traced, full_graph=True)
    return lambda *arguments, **keywords: static(function, arguments, keywords)

x_values = np.array([1.0])
out_grad = np.array([1.0])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = compiled(paddle.atleast_1d)(x)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.atleast_1d(x)
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)
