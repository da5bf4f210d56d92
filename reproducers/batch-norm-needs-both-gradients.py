# If only one of the scale and the bias is given and differentiated, it gets no gradient, or the
# backward pass raises.
# api.batch_norm, grad check, eager path, float64, cpu: wrong gradient of weight.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestFunctionalBatchNorm::test[witness-batch-norm-needs-both-gradients]

import numpy as np
import paddle

weight_values = np.array([1.5])
out_grad = np.array([[[1.0]]])
x = paddle.to_tensor(np.array([[[1.0]]]), stop_gradient=False)
running_mean = paddle.to_tensor(np.array([2.0]), stop_gradient=False)
running_var = paddle.to_tensor(np.array([0.9]), stop_gradient=False)
weight = paddle.to_tensor(weight_values, stop_gradient=False)
out = paddle.utils.flatten(paddle.nn.functional.batch_norm(x=x, running_mean=running_mean, running_var=running_var, weight=weight, epsilon=0.0009765625))[0]
out.backward(paddle.to_tensor(out_grad))

def forward(weight_values):
    x = paddle.to_tensor(np.array([[[1.0]]]))
    running_mean = paddle.to_tensor(np.array([2.0]))
    running_var = paddle.to_tensor(np.array([0.9]))
    weight = paddle.to_tensor(weight_values)
    out = paddle.utils.flatten(paddle.nn.functional.batch_norm(x=x, running_mean=running_mean, running_var=running_var, weight=weight, epsilon=0.0009765625))[0]
    return out.numpy()

steps = [2e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(weight_values + h) - forward(weight_values - h)) / 4e-06 for h in steps]
np.testing.assert_allclose((np.zeros([1], "float64") if weight.grad is None else weight.grad.numpy()).ravel()[[0]], expected, rtol=0, atol=0.0011)
