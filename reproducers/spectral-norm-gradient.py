# The weight's gradient disagrees with differences of the output, even with no power iteration,
# where u and v are constants.
# spectral_norm, grad check, eager path, float64, cpu: wrong gradient of Weight.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_local_and_spectral_norm.py::TestSpectralNorm::test[witness-spectral-norm-gradient]

import numpy as np
import paddle

weight_values = np.array([[0.6, 0.9]])
out_grad = np.array([[1.0, 3.0]])
weight = paddle.to_tensor(weight_values, stop_gradient=False)
u = paddle.to_tensor(np.array([0.7]), stop_gradient=False)
v = paddle.to_tensor(np.array([0.8, 0.6]), stop_gradient=False)
out = paddle._C_ops.spectral_norm(weight, u, v, 0, 0, 9.999999960041972e-13)
out.backward(paddle.to_tensor(out_grad))

def forward(weight_values):
    weight = paddle.to_tensor(weight_values)
    out = paddle._C_ops.spectral_norm(weight, u, v, 0, 0, 9.999999960041972e-13)
    return out.numpy()

steps = [1e-06 * np.eye(1, 2, i).reshape([1, 2]) for i in [0, 1]]  # central differences
expected = [np.vdot(out_grad, forward(weight_values + h) - forward(weight_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(weight.grad.numpy().ravel()[[0, 1]], expected, rtol=0, atol=0.002)
