# In a program, the third order of a sum crashes if one term has no gradient.
# api.bump, grad3 check, pir path, float64, cpu: the process dies or hangs. It is the third order.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_layers.py::TestConstantTerm::test[witness-pir-add-third-order-crashes]

import faulthandler
import numpy as np
import paddle
from paddle.autograd import ir_backward

def bump(x, side):
    constant, square = paddle.ones([1], x.dtype), x * x
    return paddle.tanh(constant + square if side == "left" else square + constant)

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1], "float64")
    cotangent_of_out = paddle.static.data("cotangent of Out", [1], "float64")
    cotangent_of_gradient_of_x = paddle.static.data("cotangent of gradient of x", [1], "float64")
    x.stop_gradient = False
    cotangent_of_out.stop_gradient = False
    cotangent_of_gradient_of_x.stop_gradient = False
    out = bump(x=x, side="right")
    [gradient_of_x] = ir_backward.grad([out], [x], [cotangent_of_out], allow_unused=True)
    [gradient_of_x, gradient_of_cotangent_of_out] = ir_backward.grad([gradient_of_x], [x, cotangent_of_out], [cotangent_of_gradient_of_x], allow_unused=True)
    gradient_of_x_cotangent = paddle.static.data("gradient of x.cotangent", gradient_of_x.shape, gradient_of_x.dtype)
    gradient_of_cotangent_of_out_cotangent = paddle.static.data("gradient of cotangent of Out.cotangent", gradient_of_cotangent_of_out.shape, gradient_of_cotangent_of_out.dtype)
    gradients = ir_backward.grad([gradient_of_x, gradient_of_cotangent_of_out], [x, cotangent_of_out, cotangent_of_gradient_of_x], [gradient_of_x_cotangent, gradient_of_cotangent_of_out_cotangent], allow_unused=True)
    fetch = {
        "first gradient of x": gradient_of_x,
        "first gradient of cotangent of Out": gradient_of_cotangent_of_out,
        "gradient of x": gradients[0], "gradient of cotangent of Out": gradients[1],
        "gradient of cotangent of gradient of x": gradients[2],
    }
    fetch = {name: each for name, each in fetch.items() if each is not None}
feed = {
    "x": np.array([1.0]), "cotangent of Out": np.array([1.0]),
    "cotangent of gradient of x": np.array([1.0]),
    "gradient of x.cotangent": np.array([1.0]),
    "gradient of cotangent of Out.cotangent": np.array([3.0]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results.get("gradient of x", np.zeros([1], "float64"))), np.array(results.get("gradient of cotangent of Out", np.zeros([1], "float64"))), np.array(results.get("gradient of cotangent of gradient of x", np.zeros([1], "float64"))))
