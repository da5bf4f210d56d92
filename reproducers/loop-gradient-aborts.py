# The backward pass of a static loop ends the process if the gradient of the loop's body needs
# none of its values, as that of assign, add_n, reshape or transpose.
# These calls go wrong on the path pir.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import faulthandler
import numpy as np
import paddle

from paddle.autograd import ir_backward

def repeat(times, function, x):
    if paddle.in_dynamic_mode():
        for _ in range(times.item()):
            x = function(x)
        return x
    start = [paddle.zeros([1], "int64"), paddle.assign(x)]
    loop = lambda i, x: i < times, lambda i, x: (i + 1, function(x))
    return paddle.static.nn.while_loop(*loop, start)[1]

def part_of_the_model(x, n):
    a = repeat(n, lambda x: paddle._C_ops.transpose(x, [0]), x)
    return a

from paddle.base.data_feeder import convert_dtype

x_values = np.random.default_rng(0).uniform(-1, 1, [3]).astype("float32")
n_values = np.array([1])

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(60, exit=True)  # so that a hang ends too
paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [3], "float32")
        n = paddle.static.data("n", [1], "int64")
        x.stop_gradient = False
        a_out = paddle.utils.flatten(part_of_the_model(x=x, n=n))[0]
        a_out_cotangent = paddle.static.data("a.out.cotangent", a_out.shape, a_out.dtype)
        gradients = ir_backward.grad([a_out], [x], [a_out_cotangent], allow_unused=True)
        fetch = {"a.out": a_out, "gradient of x": gradients[0]}
    feed = {
        "x": x_values, "n": n_values,
        "a.out.cotangent": np.array([0.5, 1.0, 0.75], "float32").astype(convert_dtype(a_out_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
