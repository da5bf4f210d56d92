# The gradient of a 2-D addend has three axes.
# baddbmm, grad check, eager path, float64, cpu: gradient of Input: shape is [1, 1, 1], expected [1,
# 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestBaddbmm::test[witness-baddbmm-addend-gradient-gains-an-axis]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1.0]]), stop_gradient=False)
x = paddle.to_tensor(np.array([[[2.0]]]), stop_gradient=False)
y = paddle.to_tensor(np.array([[[4.0]]]), stop_gradient=False)
out = paddle.baddbmm(input, x, y)
out.backward(paddle.to_tensor(np.array([[[1.0]]])))
got, expected = input.grad.numpy().shape, (1, 1)
assert got == expected, f"got {got}, expected {expected}"
