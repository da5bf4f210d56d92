# With p below 1, an element or a difference that is zero gets a gradient of NaN. The other orders
# give 0 there.
# api.cdist, grad check, eager path, float64, cpu: wrong gradient of x and gradient of y.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_distances.py::TestCdist::test[witness-fractional-norm-gradient-at-zero]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[0.0, 1.0]]), stop_gradient=False)
y = paddle.to_tensor(np.array([[0.0, 2.0]]), stop_gradient=False)
out = paddle.cdist(x=x, y=y, p=0.5)
out.backward(paddle.to_tensor(np.array([[1.0]])))
# Differences on both sides of these elements show that any slope in its range is right.
got = x.grad.numpy().ravel()[[0]]
expected = np.array([[-np.inf, np.inf]])
wrong = ~((expected[:, 0] <= got) & (got <= expected[:, 1]))
assert not wrong.any(), f"got {got[wrong]}, expected {expected[wrong]}"
# Differences on both sides of these elements show that any slope in its range is right.
got = y.grad.numpy().ravel()[[0]]
expected = np.array([[-np.inf, np.inf]])
wrong = ~((expected[:, 0] <= got) & (got <= expected[:, 1]))
assert not wrong.any(), f"got {got[wrong]}, expected {expected[wrong]}"
