# At a logit of exactly 0, the gradient is wrong. The loss is smooth there, with the slope 0.5 -
# label.
# api.binary_cross_entropy_with_logits, grad check, eager path, float64, cpu: wrong gradient of
# logit.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_elementwise_losses.py::TestBceWithLogits::test[witness-bce-gradient-at-zero-logit]

import numpy as np
import paddle

logit_values = np.array([[0.0]])
out_grad = np.array(1.0)
logit = paddle.to_tensor(logit_values, stop_gradient=False)
label = paddle.to_tensor(np.array([[0.0]]), stop_gradient=False)
out = paddle.nn.functional.binary_cross_entropy_with_logits(logit=logit, label=label)
out.backward(paddle.to_tensor(out_grad))

def forward(logit_values):
    logit = paddle.to_tensor(logit_values)
    out = paddle.nn.functional.binary_cross_entropy_with_logits(logit=logit, label=label)
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(logit_values + h) - forward(logit_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(logit.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)
