# With min equal to max the function is constant, yet the gradient at that value is 1. Paddle 2.6
# gives 0.
# clip, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_scale_and_clip.py::TestClip::test[witness-clip-gradient-with-equal-bounds]

import numpy as np
import paddle

x_values = np.array([0.5])
out_grad = np.array([1.0])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle.clip(x, min=0.5, max=0.5)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.clip(x, min=0.5, max=0.5)
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)
