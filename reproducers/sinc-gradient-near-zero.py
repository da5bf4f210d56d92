# Near 0, the gradient is a difference of two large terms, and loses its digits. In float32 it is 0
# at 1.5e-4, and should be -4.9e-4.
# api.sinc, grad check, eager path, float32, cpu: wrong gradient of x.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_trigonometry.py::TestSinc::test[witness-sinc-gradient-near-zero]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1e-04, 0.5], "float32"), stop_gradient=False)
out = paddle.sinc(x=x)
out.backward(paddle.to_tensor(np.array([1.0, 3.0], "float32")))
# Differences on both sides of these elements show that any slope in its range is right.
got = x.grad.numpy().ravel()[[0]]
expected = np.array([[-0.0005990816994698236, -5.889190777196203e-05]])
wrong = ~((expected[:, 0] <= got) & (got <= expected[:, 1]))
assert not wrong.any(), f"got {got[wrong]}, expected {expected[wrong]}"
