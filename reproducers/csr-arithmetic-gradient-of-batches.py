# For a batch of CSR matrices, only the gradient of the first matrix is written. The rest is
# whatever the memory held.
# sparse_multiply, grad check, eager path, float64, cpu: wrong gradient of x and gradient of y. It
# shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_arithmetic.py::TestSparseMultiply::test[witness-csr-arithmetic-gradient-of-batches-3]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x_values = np.array([[[1.0]], [[2.0]]])
y_values = np.array([[[4.0]], [[3.0]]])
out_grad = np.array([[[1.0]], [[3.0]]])
x = paddle.sparse.sparse_csr_tensor(np.array([0, 1, 0, 1]), np.array([0, 0]), x_values[[0, 1], [0, 0], [0, 0]], [2, 1, 1], stop_gradient=False)
y = paddle.sparse.sparse_csr_tensor(np.array([0, 1, 0, 1]), np.array([0, 0]), y_values[[0, 1], [0, 0], [0, 0]], [2, 1, 1], stop_gradient=False)
out = paddle.sparse.multiply(x, y)
out.backward(paddle.sparse.sparse_csr_tensor(np.array([0, 1, 0, 1]), np.array([0, 0]), out_grad[[0, 1], [0, 0], [0, 0]], [2, 1, 1]))

def forward(x_values):
    x = paddle.sparse.sparse_csr_tensor(np.array([0, 1, 0, 1]), np.array([0, 0]), x_values[[0, 1], [0, 0], [0, 0]], [2, 1, 1])
    y = paddle.sparse.sparse_csr_tensor(np.array([0, 1, 0, 1]), np.array([0, 0]), np.array([4.0, 3.0]), [2, 1, 1])
    out = paddle.sparse.multiply(x, y)
    return out.to_dense().numpy()

steps = [2e-06 * np.eye(1, 2, i).reshape([2, 1, 1]) for i in [1]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 4e-06 for h in steps]
np.testing.assert_allclose(x.grad.to_dense().numpy().ravel()[[1]], expected, rtol=0, atol=0.009)

def forward(y_values):
    x = paddle.sparse.sparse_csr_tensor(np.array([0, 1, 0, 1]), np.array([0, 0]), np.array([1.0, 2.0]), [2, 1, 1])
    y = paddle.sparse.sparse_csr_tensor(np.array([0, 1, 0, 1]), np.array([0, 0]), y_values[[0, 1], [0, 0], [0, 0]], [2, 1, 1])
    out = paddle.sparse.multiply(x, y)
    return out.to_dense().numpy()

steps = [3e-06 * np.eye(1, 2, i).reshape([2, 1, 1]) for i in [1]]  # central differences
expected = [np.vdot(out_grad, forward(y_values + h) - forward(y_values - h)) / 6e-06 for h in steps]
np.testing.assert_allclose(y.grad.to_dense().numpy().ravel()[[1]], expected, rtol=0, atol=0.003)
