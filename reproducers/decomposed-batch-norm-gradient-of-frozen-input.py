# With the running statistics and a frozen input, the decomposed gradient of the weight and the bias
# is zero.
# api.batch_norm, grad check, prim path, float64, cpu: wrong gradient of weight and gradient of
# bias. x is frozen.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestFunctionalBatchNorm::test[witness-decomposed-batch-norm-gradient-of-frozen-input]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core
from paddle.base.data_feeder import convert_dtype

weight_values = np.array([1.5])
bias_values = np.array([2.5])
out_grad = np.array([[1.0]])
paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [1, 1], "float64")
        running_mean = paddle.static.data("running_mean", [1], "float64")
        running_var = paddle.static.data("running_var", [1], "float64")
        weight = paddle.static.data("weight", [1], "float64")
        bias = paddle.static.data("bias", [1], "float64")
        running_mean.stop_gradient = False
        running_var.stop_gradient = False
        weight.stop_gradient = False
        bias.stop_gradient = False
        out = paddle.utils.flatten(paddle.nn.functional.batch_norm(x=x, running_mean=running_mean, running_var=running_var, weight=weight, bias=bias, epsilon=0.0009765625))[0]
        core._set_prim_backward_enabled(True)
        core._clear_prim_vjp_skip_default_ops()
        out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
        gradients = ir_backward.grad([out], [weight, bias], [out_cotangent], allow_unused=True)
        fetch = {"Out": out, "gradient of weight": gradients[0], "gradient of bias": gradients[1]}
        fetch = {name: each for name, each in fetch.items() if each is not None}
    feed = {
        "x": np.array([[1.0]]), "running_mean": np.array([2.0]),
        "running_var": np.array([0.9]), "weight": weight_values, "bias": bias_values,
        "Out.cotangent": out_grad.astype(convert_dtype(out_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(weight_values):
    x = paddle.to_tensor(np.array([[1.0]]))
    running_mean = paddle.to_tensor(np.array([2.0]))
    running_var = paddle.to_tensor(np.array([0.9]))
    weight = paddle.to_tensor(weight_values)
    bias = paddle.to_tensor(np.array([2.5]))
    out = paddle.utils.flatten(paddle.nn.functional.batch_norm(x=x, running_mean=running_mean, running_var=running_var, weight=weight, bias=bias, epsilon=0.0009765625))[0]
    return out.numpy()

steps = [2e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(weight_values + h) - forward(weight_values - h)) / 4e-06 for h in steps]
np.testing.assert_allclose(np.array(results.get("gradient of weight", np.zeros([1], "float64"))).ravel()[[0]], expected, rtol=0, atol=0.0011)

def forward(bias_values):
    x = paddle.to_tensor(np.array([[1.0]]))
    running_mean = paddle.to_tensor(np.array([2.0]))
    running_var = paddle.to_tensor(np.array([0.9]))
    weight = paddle.to_tensor(np.array([1.5]))
    bias = paddle.to_tensor(bias_values)
    out = paddle.utils.flatten(paddle.nn.functional.batch_norm(x=x, running_mean=running_mean, running_var=running_var, weight=weight, bias=bias, epsilon=0.0009765625))[0]
    return out.numpy()

steps = [2e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(bias_values + h) - forward(bias_values - h)) / 4e-06 for h in steps]
np.testing.assert_allclose(np.array(results.get("gradient of bias", np.zeros([1], "float64"))).ravel()[[0]], expected, rtol=0, atol=0.001)
