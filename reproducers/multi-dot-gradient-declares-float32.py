# In PIR, the gradients of multi_dot are declared as float32. If the operands are float64, the
# next backward operator raises.
# These calls go wrong on the path pir.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

from paddle.autograd import ir_backward

def part_of_the_model(x, y):
    a = paddle._C_ops.sin(x)
    b = paddle._C_ops.multi_dot([a, y])
    return b

from paddle.base.data_feeder import convert_dtype

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 2]).astype("float64")
y_values = np.random.default_rng(1).uniform(-1, 1, [2, 2]).astype("float64")

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [2, 2], "float64")
        y = paddle.static.data("y", [2, 2], "float64")
        x.stop_gradient = False
        y.stop_gradient = False
        b_out = paddle.utils.flatten(part_of_the_model(x, y))[0]
        b_out_cotangent = paddle.static.data("b.out.cotangent", b_out.shape, b_out.dtype)
        gradients = ir_backward.grad([b_out], [x, y], [b_out_cotangent], allow_unused=True)
        fetch = {"b.out": b_out, "gradient of x": gradients[0], "gradient of y": gradients[1]}
        fetch = {name: each for name, each in fetch.items() if each is not None}
    feed = {
        "x": x_values, "y": y_values,
        "b.out.cotangent": np.array([[1.5, 0.75], [0.5, -0.5]]).astype(convert_dtype(b_out_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
