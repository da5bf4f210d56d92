# If the way from a target back to an input has only operators whose gradient needs no forward
# tensor, such as scale or add_n, the legacy graph prunes it beside any other way. That input then
# gets no gradient.
# These calls go wrong on the path legacy.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import contextlib
import numpy as np
import paddle

from paddle.base.data_feeder import convert_dtype

def part_of_the_model(x, y):
    a = paddle._C_ops.scale(x, 2.0, 0.0, True)
    b = paddle._C_ops.sin(y)
    return a, b

x_values = np.random.default_rng(0).uniform(-1, 1, [2]).astype("float32")
y_values = np.random.default_rng(1).uniform(-1, 1, [2]).astype("float32")

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [2], "float32")
        y = paddle.static.data("y", [2], "float32")
        x.stop_gradient = False
        y.stop_gradient = False
        block = program.global_block()
        a_out = block.create_var(name="a.out", dtype="float32")
        block.append_op(
            type="scale", inputs={"X": [x]}, outputs={"Out": [a_out]}, attrs={"scale": 2.0},
        )
        b_out = block.create_var(name="b.out", dtype="float32")
        block.append_op(type="sin", inputs={"X": [y]}, outputs={"Out": [b_out]}, attrs={})
        a_out_cotangent = paddle.static.data("a.out.cotangent", a_out.shape, a_out.dtype)
        b_out_cotangent = paddle.static.data("b.out.cotangent", b_out.shape, b_out.dtype)
        gradients = paddle.static.gradients([a_out, b_out], [x, y], [a_out_cotangent, b_out_cotangent]) or [None]
        fetch = {
            "a.out": a_out, "b.out": b_out, "gradient of x": gradients[0],
            "gradient of y": gradients[1],
        }
        fetch = {name: each for name, each in fetch.items() if each is not None}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "x": x_values, "y": y_values,
        "a.out.cotangent": np.array([0.5, 1.0], "float32").astype(convert_dtype(a_out_cotangent.dtype)),
        "b.out.cotangent": np.array([1.5, 0.75], "float32").astype(convert_dtype(b_out_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
got = np.array(results.get("gradient of x", np.zeros([2], "float32")))
inputs = [
    paddle.to_tensor(x_values, stop_gradient=False),
    paddle.to_tensor(y_values, stop_gradient=False),
]
results = paddle.utils.flatten(part_of_the_model(*inputs))
paddle.autograd.backward(
    [results[0], results[1]],
    [paddle.to_tensor(np.array([0.5, 1.0], "float32")), paddle.to_tensor(np.array([1.5, 0.75], "float32"))],
)
expected = (inputs[0] * 0 if inputs[0].grad is None else inputs[0].grad).numpy()
np.testing.assert_allclose(got, expected, rtol=0, atol=3e-05)
