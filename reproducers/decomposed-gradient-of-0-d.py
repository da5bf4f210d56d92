# Through the decomposed operator, the gradient of a 0-D input has one axis.
# api.logaddexp, grad check, prim path, float64, cpu: gradient of X: shape is [1], expected [].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_binary_functions.py::TestLogAddExp::test[witness-decomposed-gradient-of-0-d]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [], "float64")
    y = paddle.static.data("Y", [], "float64")
    x.stop_gradient = False
    y.stop_gradient = False
    out = paddle.logaddexp(x=x, y=y)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x, y], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of X": gradients[0], "gradient of Y": gradients[1]}
feed = {"X": np.array(1.0), "Y": np.array(2.0), "Out.cotangent": np.array(1.0)}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["gradient of X"]).shape, ()
assert got == expected, f"got {got}, expected {expected}"
got, expected = np.array(results["gradient of Y"]).shape, ()
assert got == expected, f"got {got}, expected {expected}"
