# Each of several equal maxima gets the whole gradient, so their gradients add up to too much.
# sparse_maxpool, grad check, eager path, float64, cpu: gradient of x: 2 tied elements differ; the
# first is at [0, 0, 0, 0, 0]: their gradients do not add up to the slope ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_layers.py::TestSparseMaxpool::test[witness-sparse-max-pool-gradient-at-ties]

import numpy as np
import paddle
from paddle.base import core

x_values = np.array([[[[[1.0], [1.0]]]]])
out_grad = np.array([[[[[1.0]]]]])
x = core.eager.sparse_coo_tensor(
    paddle.to_tensor(np.array([[0, 0], [0, 0], [0, 0], [0, 1], [0, 0]])),
    paddle.to_tensor(x_values[[0, 0], [0, 0], [0, 0], [0, 1], [0, 0]]), [1, 1, 1, 2, 1],
    False,
)
out = paddle._C_ops.sparse_maxpool(x, [1, 1, 2], [0, 0, 0], [1, 1, 1], [1, 1, 1])
out.backward(paddle.sparse.sparse_coo_tensor(np.full([4, 1], 0), out_grad[[0], [0], [0], [0]], [1, 1, 1, 1, 1]))

def forward(x_values):
    x = paddle.sparse.sparse_coo_tensor(np.array([[0, 0], [0, 0], [0, 0], [0, 1], [0, 0]]), x_values[[0, 0], [0, 0], [0, 0], [0, 1], [0, 0]], [1, 1, 1, 2, 1])
    out = paddle._C_ops.sparse_maxpool(x, [1, 1, 2], [0, 0, 0], [1, 1, 1], [1, 1, 1])
    return out.to_dense().numpy()

# These are tied. Their gradients must add up to the slope of moving them together.
x_step = np.array([[[[[1e-06], [1e-06]]]]])
expected = np.vdot(out_grad, forward(x_values + x_step) - forward(x_values - x_step)) / 2e-06
np.testing.assert_allclose((np.vdot(x_step, x.grad.to_dense().numpy().ravel())).real / 1e-06, expected, rtol=0, atol=0.25)
