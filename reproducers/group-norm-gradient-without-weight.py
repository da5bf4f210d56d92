# Without a scale, the gradient of x lacks the term for the group's mean.
# api.group_norm, grad check, eager path, float64, cpu: wrong gradient of x.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestFunctionalGroupNorm::test[witness-group-norm-gradient-without-weight]

import numpy as np
import paddle

x_values = np.array([[[-0.9, -0.8]]])
out_grad = np.array([[[1.0, 3.0]]])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle.nn.functional.group_norm(x=x, epsilon=0.0009765625, num_groups=1)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.nn.functional.group_norm(x=x, epsilon=0.0009765625, num_groups=1)
    return out.numpy()

steps = [1e-06 * np.eye(1, 2, i).reshape([1, 1, 2]) for i in [0, 1]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0, 1]], expected, rtol=0, atol=0.034)
