# Over several axes, the count of nonzero elements has a gradient that is not 0.
# api.vector_norm, grad check, eager path, float64, cpu: wrong gradient of x.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_norms.py::TestVectorNorm::test[witness-zero-norm-has-gradient]

import numpy as np
import paddle

x_values = np.array([[[1.0]]])
out_grad = np.array([1.0])
x = paddle.to_tensor(x_values, stop_gradient=False)
out = paddle.linalg.vector_norm(x=x, p=0.0, axis=[1, 2])
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.linalg.vector_norm(x=x, p=0.0, axis=[1, 2])
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1, 1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)
