# For an empty float64 input, the legacy second-order gradient is float32.
# reshape2, grad2 check, legacy path, float64, cpu: gradient of cotangent of Out: dtype is float32,
# expected float64. It is the gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_reshape.py::TestReshape::test[witness-legacy-empty-reshape-gradient-dtype]

import contextlib
import numpy as np
import paddle
from paddle.base.data_feeder import convert_dtype

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [0], "float64")
        cotangent_of_out = paddle.static.data("cotangent of Out", [2, 0, 1], "float64")
        x.stop_gradient = False
        cotangent_of_out.stop_gradient = False
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        xshape_unstated0 = block.create_var(name="XShape.unstated0")
        block.append_op(
            type="reshape2", inputs={"X": [x]},
            outputs={"Out": [out], "XShape": [xshape_unstated0]}, attrs={"shape": [2, -1, 1]},
        )
        [gradient_of_x] = paddle.static.gradients([out], [x], [cotangent_of_out]) or [None]
        gradient_of_x_cotangent = paddle.static.data("gradient of X.cotangent", gradient_of_x.shape, gradient_of_x.dtype)
        gradients = paddle.static.gradients([gradient_of_x], [x, cotangent_of_out], [gradient_of_x_cotangent]) or [None]
        fetch = {
            "first gradient of X": gradient_of_x, "gradient of X": gradients[0],
            "gradient of cotangent of Out": gradients[1],
        }
        fetch = {name: each for name, each in fetch.items() if each is not None}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "X": np.zeros([0], "float64"), "cotangent of Out": np.zeros([2, 0, 1], "float64"),
        "gradient of X.cotangent": np.zeros([0], "float64").astype(convert_dtype(gradient_of_x_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
got, expected = np.array(results.get("gradient of cotangent of Out", np.zeros([2, 0, 1], "float64"))).dtype, "float64"
assert got == expected, f"got {got}, expected {expected}"
