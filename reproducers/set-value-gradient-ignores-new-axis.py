# In `x[1:3, None] = v`, the gradient of v is summed as if there were no new axis. Its first row
# gets the sum of all rows, and the others get 0.
# set_value_with_tensor, grad check, eager path, float64, cpu: wrong gradient of values.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_set_value.py::TestSetValueWithTensorAndANewAxis::test[witness-set-value-gradient-ignores-new-axis]

import numpy as np
import paddle

values_values = np.array([[[6.0, 3.5, 8.0]], [[4.5, 1.0, 2.0]]])
out_grad = np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0, 3.0]).reshape([3, 3])
x = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5]).reshape([3, 3]), stop_gradient=False)
values = paddle.to_tensor(values_values, stop_gradient=False)
out = paddle._C_ops.set_value_with_tensor(x, values, [1], [3], [1], [0], [], [1])
out.backward(paddle.to_tensor(out_grad))

def forward(values_values):
    values = paddle.to_tensor(values_values)
    out = paddle._C_ops.set_value_with_tensor(x, values, [1], [3], [1], [0], [], [1])
    return out.numpy()

steps = [6e-06 * np.eye(1, 6, i).reshape([2, 1, 3]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(values_values + h) - forward(values_values - h)) / 1.2e-05 for h in steps]
np.testing.assert_allclose(values.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.004)
