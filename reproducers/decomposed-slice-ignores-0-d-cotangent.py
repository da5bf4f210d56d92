# If a slice has no axes left, as x[1] of a vector, its decomposed gradient is 1, whatever the
# cotangent is. Paddle 2 raises.
# These calls go wrong on the path prim.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

from paddle.autograd import ir_backward

def part_of_the_model(x):
    a = paddle._C_ops.slice(x, [0], [1], [2], [1], [0])
    b = paddle._C_ops.sin(a)
    return b

from paddle.base import core

from paddle.base.data_feeder import convert_dtype

x_values = np.random.default_rng(0).uniform(-1, 1, [4]).astype("float32")

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [4], "float32")
        x.stop_gradient = False
        b_out = paddle.utils.flatten(part_of_the_model(x))[0]
        core._set_prim_backward_enabled(True)
        core._clear_prim_vjp_skip_default_ops()
        b_out_cotangent = paddle.static.data("b.out.cotangent", b_out.shape, b_out.dtype)
        gradients = ir_backward.grad([b_out], [x], [b_out_cotangent], allow_unused=True)
        fetch = {"b.out": b_out, "gradient of x": gradients[0]}
        fetch = {name: each for name, each in fetch.items() if each is not None}
    feed = {
        "x": x_values,
        "b.out.cotangent": np.array(1.5, "float32").astype(convert_dtype(b_out_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
got = np.array(results.get("gradient of x", np.zeros([4], "float32")))
inputs = [paddle.to_tensor(x_values, stop_gradient=False)]
results = paddle.utils.flatten(part_of_the_model(*inputs))
paddle.autograd.backward([results[0]], [paddle.to_tensor(np.array(1.5, "float32"))])
expected = (inputs[0] * 0 if inputs[0].grad is None else inputs[0].grad).numpy()
np.testing.assert_allclose(got, expected, rtol=0, atol=0.00051)
