# The decomposed gradient has the dtype of the sum. It should have that of x.
# reduce_sum, grad check, prim path, float32, cpu: gradient of X: dtype is float64, expected
# float32.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestSumInAWiderDtype::test[witness-decomposed-sum-gradient-dtype]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1], "float32")
    x.stop_gradient = False
    out = paddle.sum(x, axis=[0], dtype="float64")
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of X": gradients[0]}
feed = {"X": np.array([1.0], "float32"), "Out.cotangent": np.array(1.0)}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["gradient of X"]).dtype, "float32"
assert got == expected, f"got {got}, expected {expected}"
