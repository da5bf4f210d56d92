# In NHWC with a padding, stride and dilation of 1, the gradients are wrong, and change from run to
# run.
# api.conv2d_transpose, grad check, eager path, float64, cpu: wrong gradient of x and gradient of
# weight. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_transposed_convolution.py::TestFunctionalConv2dTranspose::test[witness-conv-transpose-channels-last-gradient]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x_values = np.array([[[[1.0]]]])
weight_values = np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [1, 3, 3, 3])
out_grad = np.array([[[[1.0, 3.0, -2.0]]]])
paddle.seed(1744343479)
x = paddle.to_tensor(x_values, stop_gradient=False)
weight = paddle.to_tensor(weight_values, stop_gradient=False)
out = paddle.utils.flatten(paddle.nn.functional.conv2d_transpose(x=x, weight=weight, padding=1, data_format="NHWC"))[0]
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    paddle.seed(1744343479)
    x = paddle.to_tensor(x_values)
    weight = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [1, 3, 3, 3]))
    out = paddle.utils.flatten(paddle.nn.functional.conv2d_transpose(x=x, weight=weight, padding=1, data_format="NHWC"))[0]
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1, 1, 1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose((np.zeros([1, 1, 1, 1], "float64") if x.grad is None else x.grad.numpy()).ravel()[[0]], expected, rtol=0, atol=0.0085)

def forward(weight_values):
    paddle.seed(1744343479)
    x = paddle.to_tensor(np.array([[[[1.0]]]]))
    weight = paddle.to_tensor(weight_values)
    out = paddle.utils.flatten(paddle.nn.functional.conv2d_transpose(x=x, weight=weight, padding=1, data_format="NHWC"))[0]
    return out.numpy()

steps = [1e-06 * np.eye(1, 27, i).reshape([1, 3, 3, 3]) for i in [4, 13]]  # central differences
expected = [np.vdot(out_grad, forward(weight_values + h) - forward(weight_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose((np.zeros([1, 3, 3, 3], "float64") if weight.grad is None else weight.grad.numpy()).ravel()[[4, 13]], expected, rtol=0, atol=0.003)
