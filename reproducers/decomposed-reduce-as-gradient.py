# The decomposed gradient raises if the target has fewer axes than x, and one of its own axes is
# reduced too.
# reduce_as, grad check, prim path, float64, cpu: raised ValueError: (InvalidArgument) The number of
# elements (3) of 'shape' for expand_v2 op must be greater than or ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestReduceAs::test[witness-decomposed-reduce-as-gradient]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 1, 2], "float64")
    target = paddle.static.data("target", [1, 1], "float64")
    x.stop_gradient = False
    target.stop_gradient = False
    out = paddle.reduce_as(x, target)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
    fetch = {"out": out, "gradient of x": gradients[0]}
feed = {
    "x": np.array([[[1.0, 2.0]], [[4.0, 3.0]]]), "target": np.array([[0.5]]),
    "out.cotangent": np.array([[1.0]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["out"]), np.array(results.get("gradient of x", np.zeros([2, 1, 2], "float64"))))
