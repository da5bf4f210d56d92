# With a 0-D index into a tensor of several axes, the decomposed gradient cannot be built, or has a
# wrong shape.
# api.gather, grad check, prim path, float64, cpu: raised ValueError: (InvalidArgument) The input
# tensor's dimension should be equal to or greater than the axis's ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_gather.py::TestGatherFunction::test[witness-decomposed-gradient-with-0-d-index]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1, 1], "float64")
    index = paddle.static.data("Index", [], "int64")
    x.stop_gradient = False
    out = paddle.gather(x=x, index=index, axis=0)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of X": gradients[0]}
feed = {
    "X": np.array([[1.0]]), "Index": np.array(0),
    "Out.cotangent": np.array([1.0600142025460335]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of X", np.zeros([1, 1], "float64"))))
