# Where an element is viewed more than once, its gradient is that of one place, not the sum over all
# of them.
# as_strided, grad check, eager path, float64, cpu: wrong gradient of input.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_views.py::TestAsStrided::test[witness-overlapping-view-gradient]

import numpy as np
import paddle

input_values = np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0])
out_grad = np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0, 3.0, -2.0, 0.5, 2.0]).reshape([4, 3])
input = paddle.to_tensor(input_values, stop_gradient=False)
out = paddle._C_ops.as_strided(input, [4, 3], [1, 1], 0)
out.backward(paddle.to_tensor(out_grad))

def forward(input_values):
    input = paddle.to_tensor(input_values)
    out = paddle._C_ops.as_strided(input, [4, 3], [1, 1], 0)
    return out.numpy()

steps = [3e-06 * np.eye(1, 6, i).reshape([6]) for i in [3]]  # central differences
expected = [np.vdot(out_grad, forward(input_values + h) - forward(input_values - h)) / 6e-06 for h in steps]
np.testing.assert_allclose(input.grad.numpy().ravel()[[3]], expected, rtol=0, atol=0.0005)
