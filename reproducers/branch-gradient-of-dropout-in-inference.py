# The backward pass of a branch that holds a dropout in inference asks for its mask, which was
# never made, and raises.
# These calls go wrong on the path pir.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

from paddle.autograd import ir_backward

def part_of_the_model(x, c):
    a = paddle.static.nn.cond(
        c, lambda: paddle._C_ops.dropout(x, None, 0.25, True, "downgrade_in_infer", 0, True),
        lambda: paddle.assign(x),
    )
    return a

from paddle.base.data_feeder import convert_dtype

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 3, 5]).astype("float32")
c_values = np.array([True])

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [2, 3, 5], "float32")
        c = paddle.static.data("c", [1], "bool")
        x.stop_gradient = False
        a_out = paddle.utils.flatten(part_of_the_model(x=x, c=c))[0]
        a_out_cotangent = paddle.static.data("a.out.cotangent", a_out.shape, a_out.dtype)
        gradients = ir_backward.grad([a_out], [x], [a_out_cotangent], allow_unused=True)
        fetch = {"a.out": a_out, "gradient of x": gradients[0]}
    feed = {
        "x": x_values, "c": c_values,
        "a.out.cotangent": np.resize(np.array([0.5, 1.0, 0.75, 0.25, 1.5, -0.5, -1.25], "float32"), [2, 3, 5]).astype(convert_dtype(a_out_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
