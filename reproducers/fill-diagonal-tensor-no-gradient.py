# No gradient reaches y, though the output holds its elements.
# api.diagonal_scatter, grad check, eager path, float64, cpu: wrong gradient of y.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_diagonals.py::TestDiagonalScatter::test[witness-fill-diagonal-tensor-no-gradient]

import numpy as np
import paddle

y_values = np.array([[4.0]])
out_grad = np.array([[[1.0]], [[3.0]]])
x = paddle.to_tensor(np.array([[[1.0]], [[2.0]]]), stop_gradient=False)
y = paddle.to_tensor(y_values, stop_gradient=False)
out = paddle.utils.flatten(paddle.diagonal_scatter(x=x, y=y, offset=1, axis1=2, axis2=0))[0]
out.backward(paddle.to_tensor(out_grad))

def forward(y_values):
    x = paddle.to_tensor(np.array([[[1.0]], [[2.0]]]))
    y = paddle.to_tensor(y_values)
    out = paddle.utils.flatten(paddle.diagonal_scatter(x=x, y=y, offset=1, axis1=2, axis2=0))[0]
    return out.numpy()

steps = [4e-06 * np.eye(1, 1, i).reshape([1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(y_values + h) - forward(y_values - h)) / 8e-06 for h in steps]
np.testing.assert_allclose((np.zeros([1, 1], "float64") if y.grad is None else y.grad.numpy()).ravel()[[0]], expected, rtol=0, atol=0.003)
