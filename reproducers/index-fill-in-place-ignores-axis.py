# index_fill_ fills along axis 0, whichever axis is given. If that is too short, it writes out of
# bounds.
# api.index_fill, inplace check, eager path, float64, cpu: wrong gradient of x. The call is in
# place.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestIndexFill::test[witness-index-fill-in-place-ignores-axis]

import numpy as np
import paddle

x_values = np.array([[1.0], [2.0]])
out_grad = np.array([[1.0942382167149818], [-1.0511352580807092]])
x = paddle.to_tensor(x_values, stop_gradient=False)
index = paddle.to_tensor(np.array([0]))
x_leaf, x = x, x.clone()
out = paddle.index_fill_(x=x, index=index, axis=1, value=-1.0)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.index_fill(x=x, index=index, axis=1, value=-1.0)
    return out.numpy()

steps = [2e-06 * np.eye(1, 2, i).reshape([2, 1]) for i in [1]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 4e-06 for h in steps]
np.testing.assert_allclose(x_leaf.grad.numpy().ravel()[[1]], expected, rtol=0, atol=0.0011)
