# Where infer_flags marks a size as unknown, the decomposed gradient pads by that -1, and has a
# wrong shape.
# slice, grad check, prim path, float64, cpu: gradient of Input: shape is [1, 3], expected [1, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_slices.py::TestSlice::test[witness-decomposed-slice-gradient-unknown-size]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input = paddle.static.data("Input", [1, 1], "float64")
    input.stop_gradient = False
    out = paddle._C_ops.slice(input, [1], [0], [1], [-1], [])
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [input], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of Input": gradients[0]}
feed = {"Input": np.array([[1.0]]), "Out.cotangent": np.array([[1.0]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["gradient of Input"]).shape, (1, 1)
assert got == expected, f"got {got}, expected {expected}"
