# With unsorted indices, the gradient of a submanifold convolution is wrong.
# sparse_conv3d, grad check, eager path, float64, cpu: wrong gradient of x and gradient of kernel.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_layers.py::TestSparseConv3d::test[witness-submanifold-conv-gradient-needs-sorted-indices]

import numpy as np
import paddle
from paddle.base import core

x_values = np.array([[[[[1.0]], [[2.0]]]]])
kernel_values = np.array([[[[[4.0]], [[3.0]], [[0.5]]]]])
out_grad = np.array([[[[[1.0]], [[3.0]]]]])
x = core.eager.sparse_coo_tensor(
    paddle.to_tensor(np.array([[0, 0], [0, 0], [1, 0], [0, 0], [0, 0]])),
    paddle.to_tensor(x_values[[0, 0], [0, 0], [1, 0], [0, 0], [0, 0]]), [1, 1, 2, 1, 1],
    False,
)
kernel = paddle.to_tensor(kernel_values, stop_gradient=False)
out = paddle._C_ops.sparse_conv3d(x, kernel, [0, 0, 1], [1, 1, 1], [1, 1, 1], 1, True, "")
out.backward(paddle.sparse.sparse_coo_tensor(np.array([[0, 0], [0, 0], [0, 1], [0, 0]]), out_grad[[0, 0], [0, 0], [0, 1], [0, 0]], [1, 1, 2, 1, 1]))

def forward(x_values):
    x = paddle.sparse.sparse_coo_tensor(np.array([[0, 0], [0, 0], [1, 0], [0, 0], [0, 0]]), x_values[[0, 0], [0, 0], [1, 0], [0, 0], [0, 0]], [1, 1, 2, 1, 1])
    kernel = paddle.to_tensor(np.array([[[[[4.0]], [[3.0]], [[0.5]]]]]))
    out = paddle._C_ops.sparse_conv3d(x, kernel, [0, 0, 1], [1, 1, 1], [1, 1, 1], 1, True, "")
    return out.to_dense().numpy()

steps = [1e-06 * np.eye(1, 2, i).reshape([1, 1, 2, 1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.to_dense().numpy().ravel()[[0]], expected, rtol=0, atol=0.006)

def forward(kernel_values):
    x = paddle.sparse.sparse_coo_tensor(np.array([[0, 0], [0, 0], [1, 0], [0, 0], [0, 0]]), np.array([2.0, 1.0]), [1, 1, 2, 1, 1])
    kernel = paddle.to_tensor(kernel_values)
    out = paddle._C_ops.sparse_conv3d(x, kernel, [0, 0, 1], [1, 1, 1], [1, 1, 1], 1, True, "")
    return out.to_dense().numpy()

steps = [3e-06 * np.eye(1, 3, i).reshape([1, 1, 3, 1, 1]) for i in [1]]  # central differences
expected = [np.vdot(out_grad, forward(kernel_values + h) - forward(kernel_values - h)) / 6e-06 for h in steps]
np.testing.assert_allclose(kernel.grad.numpy().ravel()[[1]], expected, rtol=0, atol=0.007)
