# With an unknown size, the translated gradient of a change of shape has no axes, and later
# operators read beyond it.
# These calls go wrong on the path translated.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import contextlib
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

from paddle.base.data_feeder import convert_dtype

def part_of_the_model(x):
    a = paddle._C_ops.unsqueeze(x, [1])
    return a

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 3]).astype("float32")

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [-1, 3], "float32")
        x.stop_gradient = False
        block = program.global_block()
        a_out = block.create_var(name="a.out", dtype="float32")
        a_xshape_unstated0 = block.create_var(name="a.XShape.unstated0")
        block.append_op(
            type="unsqueeze2", inputs={"X": [x]},
            outputs={"Out": [a_out], "XShape": [a_xshape_unstated0]}, attrs={"axes": [1]},
        )
        a_out_cotangent = paddle.static.data("a.out.cotangent", a_out.shape, a_out.dtype)
        gradients = paddle.static.gradients([a_out], [x], [a_out_cotangent]) or [None]
        fetch = {"a.out": a_out, "gradient of x": gradients[0]}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    feed = {
        "x": x_values,
        "a.out.cotangent": np.array([[[0.5, 1.0, 0.75]], [[0.25, 1.5, -0.5]]], "float32").astype(convert_dtype(a_out_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
got = np.array(results.get("gradient of x", np.zeros([2, 3], "float32")))
inputs = [paddle.to_tensor(x_values, stop_gradient=False)]
results = paddle.utils.flatten(part_of_the_model(*inputs))
paddle.autograd.backward(
    [results[0]],
    [paddle.to_tensor(np.array([[[0.5, 1.0, 0.75]], [[0.25, 1.5, -0.5]]], "float32"))],
)
expected = (inputs[0] * 0 if inputs[0].grad is None else inputs[0].grad).numpy()
assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
