# With an order above 2, the distance of two equal points has a gradient of NaN. The orders 1 and 2
# give 0 there.
# api.pairwise_distance, grad check, eager path, float64, cpu: wrong gradient of x and gradient of
# y.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_distances.py::TestPairwiseDistance::test[witness-norm-gradient-of-equal-points]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0, 2.0]), stop_gradient=False)
y = paddle.to_tensor(np.array([1.0, 2.0]), stop_gradient=False)
out = paddle.nn.functional.pairwise_distance(x=x, y=y, p=2.5, epsilon=0.0)
out.backward(paddle.to_tensor(np.array(1.0)))
# Differences on both sides of these elements show that any slope in its range is right.
got = x.grad.numpy().ravel()[[0, 1]]
expected = np.array([
    [-1.0000000453466713, 1.0000000453466713], [-1.0000000453466722, 1.0000000453466722],
])
wrong = ~((expected[:, 0] <= got) & (got <= expected[:, 1]))
assert not wrong.any(), f"got {got[wrong]}, expected {expected[wrong]}"
# Differences on both sides of these elements show that any slope in its range is right.
got = y.grad.numpy().ravel()[[0, 1]]
expected = np.array([
    [-1.0000000453466713, 1.0000000453466713], [-1.0000000453466722, 1.0000000453466722],
])
wrong = ~((expected[:, 0] <= got) & (got <= expected[:, 1]))
assert not wrong.any(), f"got {got[wrong]}, expected {expected[wrong]}"
