# If the input and the label are both 1 or both 0, the gradient is 0. The slope from inside is -1 or
# 1.
# bce_loss, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_elementwise_losses.py::TestBceLoss::test[witness-bce-gradient-of-certain-and-right-input]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0]), stop_gradient=False)
label = paddle.to_tensor(np.array([1.0]), stop_gradient=False)
out = paddle._C_ops.bce_loss(x, label)
out.backward(paddle.to_tensor(np.array([1.0])))
# Differences on both sides of these elements show that any slope in its range is right.
got = x.grad.numpy().ravel()[[0]]
expected = np.array([[-1.0000191251323967, -0.9999821248686451]])
wrong = ~((expected[:, 0] <= got) & (got <= expected[:, 1]))
assert not wrong.any(), f"got {got[wrong]}, expected {expected[wrong]}"
