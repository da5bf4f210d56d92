# In a program, as under to_static, the second order of `constant + y` lacks the part that comes
# from the operators after it. So the second derivative of tanh(1 + x * x) at 0.5 is 0.56, and
# should be 0.085.
# api.bump, grad2 check, pir path, float64, cpu: wrong gradient of x and gradient of cotangent of
# Out. It is the gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_layers.py::TestConstantTerm::test[witness-pir-add-loses-second-order]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base.data_feeder import convert_dtype

def bump(x, side):
    constant, square = paddle.ones([1], x.dtype), x * x
    return paddle.tanh(constant + square if side == "left" else square + constant)

x_values = np.array([1.0])
cotangent_of_out_values = np.array([1.0])
gradient_of_x_grad = np.array([1.0])
paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [1], "float64")
        cotangent_of_out = paddle.static.data("cotangent of Out", [1], "float64")
        x.stop_gradient = False
        cotangent_of_out.stop_gradient = False
        out = paddle.utils.flatten(bump(x=x, side="left"))[0]
        [gradient_of_x] = [h * 0 if i is None else i for h, i in zip([x], ir_backward.grad([out], [x], [cotangent_of_out], allow_unused=True))]
        gradient_of_x_cotangent = paddle.static.data("gradient of x.cotangent", gradient_of_x.shape, gradient_of_x.dtype)
        gradients = ir_backward.grad([gradient_of_x], [x, cotangent_of_out], [gradient_of_x_cotangent], allow_unused=True)
        fetch = {
            "first gradient of x": gradient_of_x, "gradient of x": gradients[0],
            "gradient of cotangent of Out": gradients[1],
        }
        fetch = {name: each for name, each in fetch.items() if each is not None}
    feed = {
        "x": x_values, "cotangent of Out": cotangent_of_out_values,
        "gradient of x.cotangent": gradient_of_x_grad.astype(convert_dtype(gradient_of_x_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(x_values):
    x = paddle.to_tensor(x_values, stop_gradient=False)
    cotangent_of_out = paddle.to_tensor(np.array([1.0]))
    out = paddle.utils.flatten(bump(x=x, side="left"))[0]
    [gradient_of_x] = [h * 0 if i is None else i for h, i in zip([x], paddle.grad([out], [x], [cotangent_of_out], allow_unused=True, create_graph=True))]
    return gradient_of_x.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(gradient_of_x_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(np.array(results.get("gradient of x", np.zeros([1], "float64"))).ravel()[[0]], expected, rtol=0, atol=0.00054)

def forward(cotangent_of_out_values):
    x = paddle.to_tensor(np.array([1.0]), stop_gradient=False)
    cotangent_of_out = paddle.to_tensor(cotangent_of_out_values)
    out = paddle.utils.flatten(bump(x=x, side="left"))[0]
    [gradient_of_x] = [h * 0 if i is None else i for h, i in zip([x], paddle.grad([out], [x], [cotangent_of_out], allow_unused=True, create_graph=True))]
    return gradient_of_x.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(gradient_of_x_grad, forward(cotangent_of_out_values + h) - forward(cotangent_of_out_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(np.array(results.get("gradient of cotangent of Out", np.zeros([1], "float64"))).ravel()[[0]], expected, rtol=0, atol=0.00014)
