# The gradient of a sum over the last axis of a CSR matrix takes the cotangents of wrong rows.
# sparse_sum, grad check, eager path, float64, cpu: wrong gradient of x.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_layers.py::TestSparseSum::test[witness-csr-sum-gradient]

import numpy as np
import paddle

x_values = np.array([[1.0], [2.0]])
out_grad = np.array([[1.0], [3.0]])
x = paddle.sparse.sparse_csr_tensor(np.array([0, 1, 2]), np.array([0, 0]), x_values[[0, 1], [0, 0]], [2, 1], stop_gradient=False)
out = paddle.sparse.sum(x, axis=[-1], keepdim=True)
out.backward(paddle.sparse.sparse_csr_tensor(np.array([0, 1, 2]), np.array([0, 0]), out_grad[[0, 1], [0, 0]], [2, 1]))

def forward(x_values):
    x = paddle.sparse.sparse_csr_tensor(np.array([0, 1, 2]), np.array([0, 0]), x_values[[0, 1], [0, 0]], [2, 1])
    out = paddle.sparse.sum(x, axis=[-1], keepdim=True)
    return out.to_dense().numpy()

steps = [1e-06 * np.eye(1, 2, i).reshape([2, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.to_dense().numpy().ravel()[[0]], expected, rtol=0, atol=0.002)
