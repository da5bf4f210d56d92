# The decomposed gradient of the value has no axes, whatever the value's shape.
# masked_fill, grad check, prim path, float64, cpu: gradient of value: shape is [], expected [1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_masks.py::TestMaskedFill::test[witness-decomposed-masked-fill-gradient-shape]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2], "float64")
    mask = paddle.static.data("mask", [2], "bool")
    value = paddle.static.data("value", [1], "float64")
    x.stop_gradient = False
    value.stop_gradient = False
    out = paddle.masked_fill(x, mask, value)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x, value], [out_cotangent], allow_unused=True)
    fetch = {"out": out, "gradient of x": gradients[0], "gradient of value": gradients[1]}
feed = {
    "x": np.array([1.0, 2.0]), "mask": np.array([False, True]), "value": np.array([4.0]),
    "out.cotangent": np.array([1.0, 3.0]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["gradient of value"]).shape, (1,)
assert got == expected, f"got {got}, expected {expected}"
