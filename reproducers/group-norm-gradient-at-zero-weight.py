# The backward pass recovers the normalised input as (y - bias) / scale. So a scale of 0 gets a
# gradient of 0 and spoils that of x, and a scale far below the bias loses precision.
# api.group_norm, grad check, eager path, float64, cpu: wrong gradient of weight.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestFunctionalGroupNorm::test[witness-group-norm-gradient-at-zero-weight]

import numpy as np
import paddle

weight_values = np.array([0.0])
out_grad = np.array([[[1.0, 3.0]]])
x = paddle.to_tensor(np.array([[[0.0, -0.7]]]), stop_gradient=False)
weight = paddle.to_tensor(weight_values, stop_gradient=False)
out = paddle.nn.functional.group_norm(x=x, weight=weight, epsilon=0.0009765625, num_groups=1)
out.backward(paddle.to_tensor(out_grad))

def forward(weight_values):
    weight = paddle.to_tensor(weight_values)
    out = paddle.nn.functional.group_norm(x=x, weight=weight, epsilon=0.0009765625, num_groups=1)
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(weight_values + h) - forward(weight_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(weight.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.002)
