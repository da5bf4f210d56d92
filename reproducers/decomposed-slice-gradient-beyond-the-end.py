# The decomposed gradient raises if a slice starts beyond the end of its axis.
# api.hsplit, grad check, prim path, float64, cpu: raised ValueError: (InvalidArgument) Each value
# of attribute 'shape' is expected to be no less than 0. But received: ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_split.py::TestHsplit::test[witness-decomposed-slice-gradient-beyond-the-end]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [0], "float64")
    x.stop_gradient = False
    results = paddle.utils.flatten(paddle.hsplit(x=x, num_or_indices=[1]))
    out0, out1 = results[0], results[1]
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out0_cotangent = paddle.static.data("Out0.cotangent", out0.shape, out0.dtype)
    out1_cotangent = paddle.static.data("Out1.cotangent", out1.shape, out1.dtype)
    gradients = ir_backward.grad([out0, out1], [x], [out0_cotangent, out1_cotangent], allow_unused=True)
    fetch = {"Out0": out0, "Out1": out1, "gradient of x": gradients[0]}
feed = {
    "x": np.zeros([0], "float64"), "Out0.cotangent": np.zeros([0], "float64"),
    "Out1.cotangent": np.zeros([0], "float64"),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out0"]), np.array(results["Out1"]), np.array(results.get("gradient of x", np.zeros([0], "float64"))))
