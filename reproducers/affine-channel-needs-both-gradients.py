# If only one of the scale and the bias is differentiated, its gradient is never written.
# affine_channel, grad check, eager path, float64, cpu: wrong gradient of Bias. X and Scale are
# frozen. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestAffineChannel::test[witness-affine-channel-needs-both-gradients]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

bias_values = np.array([0.5])
out_grad = np.array([[[1.0]]])
x = paddle.to_tensor(np.array([[[1.0]]]))
scale = paddle.to_tensor(np.array([4.0]))
bias = paddle.to_tensor(bias_values, stop_gradient=False)
out = paddle._C_ops.affine_channel(x, scale, bias, "NCHW")
out.backward(paddle.to_tensor(out_grad))

def forward(bias_values):
    bias = paddle.to_tensor(bias_values)
    out = paddle._C_ops.affine_channel(x, scale, bias, "NCHW")
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(bias_values + h) - forward(bias_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(bias.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)
