# With the scale frozen, the gradient of x is computed as if the scale were 1.
# layer_norm, grad check, eager path, float64, cpu: wrong gradient of X. Scale is frozen.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestLayerNorm::test[witness-layer-norm-gradient-ignores-frozen-weight]

import numpy as np
import paddle

x_values = np.array([[[1.0], [2.0], [4.0]]])
y_grad = np.array([[[1.0], [3.0], [-2.0]]])
x = paddle.to_tensor(x_values, stop_gradient=False)
scale = paddle.to_tensor(np.array([3.0, 0.5, 5.0]))
y = paddle.nn.functional.layer_norm(x, [3, 1], epsilon=0.0009765625, weight=scale)
y.backward(paddle.to_tensor(y_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    y = paddle.nn.functional.layer_norm(x, [3, 1], epsilon=0.0009765625, weight=scale)
    return y.numpy()

steps = [4e-06 * np.eye(1, 3, i).reshape([1, 3, 1]) for i in [2]]  # central differences
expected = [np.vdot(y_grad, forward(x_values + h) - forward(x_values - h)) / 8e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[2]], expected, rtol=0, atol=2.6e-05)
