# If a size of the target is unknown when the program is built, the gradient is zero.
# expand_as_v2, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_repeating.py::TestExpandAs::test[witness-expand-as-gradient-unknown-size]

import numpy as np
import paddle

x_values = np.array([1.0])
out_grad = np.array([[1.0], [3.0]])
x = paddle.to_tensor(x_values, stop_gradient=False)
y = paddle.to_tensor(np.array([[0.0], [0.0]]), stop_gradient=False)
out = paddle._C_ops.expand_as(x, y, [-1, 1])
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle._C_ops.expand_as(x, y, [-1, 1])
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.004)
