# Under to_static, its gradient is zero.
# api.diagflat, grad check, jit path, float64, cpu: wrong gradient of x.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_diagonals.py::TestDiagflat::test[witness-static-diagflat-stops-gradient]

import numpy as np
import paddle

def compiled(function):
    def traced(function, arguments, keywords):
        return function(*arguments, **keywords)

    static = paddle.jit.to_static(traced, full_graph=True)
    return lambda *arguments, **keywords: static(function, arguments, keywords)

x_values = np.array([1.0])
out_grad = np.array([[1.0, 3.0], [-2.0, 0.5]])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle.utils.flatten(compiled(paddle.diagflat)(x=x, offset=1))[0]
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.utils.flatten(paddle.diagflat(x=x, offset=1))[0]
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose((np.zeros([1], "float64") if x.grad is None else x.grad.numpy()).ravel()[[0]], expected, rtol=0, atol=0.003)
