# The legacy gradient of the value has the shape of the mask.
# masked_fill, grad check, legacy path, float64, cpu: gradient of value: shape is [1], expected [].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_masks.py::TestMaskedFill::test[witness-legacy-masked-fill-gradient-shape]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [1], "float64")
        mask = paddle.static.data("mask", [1], "bool")
        value = paddle.static.data("value", [], "float64")
        x.stop_gradient = False
        value.stop_gradient = False
        block = program.global_block()
        out = block.create_var(name="out", dtype="float64")
        block.append_op(
            type="masked_fill", inputs={"x": [x], "mask": [mask], "value": [value]},
            outputs={"out": [out]}, attrs={},
        )
        out_cotangent = paddle.static.data("out.cotangent", out.shape, out.dtype)
        gradients = paddle.static.gradients([out], [x, value], [out_cotangent]) or [None]
        fetch = {"out": out, "gradient of x": gradients[0], "gradient of value": gradients[1]}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "x": np.array([2.0]), "mask": np.array([False]), "value": np.array(-1.0),
        "out.cotangent": np.array([1.0]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["gradient of value"]).shape, ()
assert got == expected, f"got {got}, expected {expected}"
