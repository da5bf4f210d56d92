# In the dynamic graph, it overwrites the diagonal of the caller's x with ones.
# api.ormqr, output check, eager path, float64, cpu: the operator changed its input x: 1 of 1
# elements differ; worst at [0, 0]: got 1.0, expected 0.5, allowed 0.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_factorisations.py::TestOrmqr::test[witness-householder-overwrites-input]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[0.5]]))
tau = paddle.to_tensor(np.array([0.25]))
y = paddle.to_tensor(np.array([[4.0]]))
out = paddle.linalg.ormqr(x=x, tau=tau, y=y)
got, expected = x.numpy(), np.array([[0.5]])
assert (got.shape, got.tobytes()) == (expected.shape, expected.tobytes()), f"got {got}, expected {expected}"
