# The variance is clamped under no_grad, so its gradient is 0 and a model never learns it. Through
# the decomposed operators, it is another wrong number.
# api.gaussian_nll_loss, grad check, eager path, float64, cpu: wrong gradient of variance.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_elementwise_losses.py::TestGaussianNllLoss::test[witness-gaussian-nll-variance-has-no-gradient]

import numpy as np
import paddle

variance_values = np.array(4.0)
out_grad = np.array(1.0)
input = paddle.to_tensor(np.array(1.0), stop_gradient=False)
label = paddle.to_tensor(np.array(2.0), stop_gradient=False)
variance = paddle.to_tensor(variance_values, stop_gradient=False)
out = paddle.utils.flatten(paddle.nn.functional.gaussian_nll_loss(input=input, label=label, variance=variance))[0]
out.backward(paddle.to_tensor(out_grad))

def forward(variance_values):
    input = paddle.to_tensor(np.array(1.0))
    label = paddle.to_tensor(np.array(2.0))
    variance = paddle.to_tensor(variance_values)
    out = paddle.utils.flatten(paddle.nn.functional.gaussian_nll_loss(input=input, label=label, variance=variance))[0]
    return out.numpy()

steps = [4e-06 * np.eye(1, 1, i).reshape([]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(variance_values + h) - forward(variance_values - h)) / 8e-06 for h in steps]
np.testing.assert_allclose((np.zeros([], "float64") if variance.grad is None else variance.grad.numpy()).ravel()[[0]], expected, rtol=0, atol=9.4e-05)
