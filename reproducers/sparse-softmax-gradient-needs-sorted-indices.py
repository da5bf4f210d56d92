# With unsorted indices, the gradient of softmax is zero for most elements.
# sparse_softmax, grad check, eager path, float64, cpu: wrong gradient of x.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_layers.py::TestSparseSoftmax::test[witness-sparse-softmax-gradient-needs-sorted-indices]

import numpy as np
import paddle
from paddle.base import core

x_values = np.array([1.0, 2.0])
out_grad = np.array([1.0, 3.0])
x = core.eager.sparse_coo_tensor(
    paddle.to_tensor(np.array([[1, 0]])), paddle.to_tensor(x_values[[1, 0]]), [2], False,
)
out = paddle.sparse.nn.functional.softmax(x)
out.backward(paddle.sparse.sparse_coo_tensor(np.array([[1, 0]]), out_grad[[1, 0]], [2]))

def forward(x_values):
    x = paddle.sparse.sparse_coo_tensor(np.array([[1, 0]]), x_values[[1, 0]], [2])
    out = paddle.sparse.nn.functional.softmax(x)
    return out.to_dense().numpy()

steps = [1e-06 * np.eye(1, 2, i).reshape([2]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.to_dense().numpy().ravel()[[0]], expected, rtol=0, atol=0.00039)
