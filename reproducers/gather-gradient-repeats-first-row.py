# On an axis other than the first, the gradient takes the cotangent of the first row for every row.
# api.cumulative_trapezoid, grad check, eager path, float64, cpu: wrong gradient of y.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_differences.py::TestCumulativeTrapezoid::test[witness-gather-gradient-repeats-first-row]

import numpy as np
import paddle

y_values = np.array([[1.0, 2.0], [4.0, 3.0]])
out_grad = np.array([[1.0], [3.0]])
y = paddle.to_tensor(y_values, stop_gradient=False)
out = paddle.cumulative_trapezoid(y=y, axis=1)
out.backward(paddle.to_tensor(out_grad))

def forward(y_values):
    y = paddle.to_tensor(y_values)
    out = paddle.cumulative_trapezoid(y=y, axis=1)
    return out.numpy()

steps = [4e-06 * np.eye(1, 4, i).reshape([2, 2]) for i in [2]]  # central differences
expected = [np.vdot(out_grad, forward(y_values + h) - forward(y_values - h)) / 8e-06 for h in steps]
np.testing.assert_allclose(y.grad.numpy().ravel()[[2]], expected, rtol=0, atol=0.001)
