# The decomposed gradient of a value that is broadcast is not summed back to its shape.
# index_put, grad check, prim path, float64, cpu: gradient of value: shape is [1, 1], expected [1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestIndexPut::test[witness-decomposed-index-put-keeps-broadcast]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 1], "float64")
    indices0 = paddle.static.data("indices0", [1], "int64")
    value = paddle.static.data("value", [1], "float64")
    x.stop_gradient = False
    value.stop_gradient = False
    out = paddle.index_put(x, [indices0], value)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x, value], [out_cotangent], allow_unused=True)
    fetch = {"out": out, "gradient of x": gradients[0], "gradient of value": gradients[1]}
feed = {
    "x": np.array([[2.0], [4.0]]), "indices0": np.array([0]), "value": np.array([3.0]),
    "out.cotangent": np.array([[1.0], [3.0]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["gradient of value"]).shape, (1,)
assert got == expected, f"got {got}, expected {expected}"
