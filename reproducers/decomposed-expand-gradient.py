# When axes are added and a size is -1, the decomposed gradient sums over an axis that was kept, and
# fails.
# expand_v2, grad check, prim path, float64, cpu: raised ValueError: (InvalidArgument) The 'shape'
# in ReshapeOp is invalid. The input tensor X'size must be equal to ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_repeating.py::TestExpand::test[witness-decomposed-expand-gradient]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [2, 1, 1], "float64")
        x.stop_gradient = False
        out = paddle.expand(x, [2, -1, 3, -1])
        core._set_prim_backward_enabled(True)
        out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
        gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
        fetch = {"Out": out, "gradient of X": gradients[0]}
    feed = {
        "X": np.array([[[1.0]], [[2.0]]]),
        "Out.cotangent": np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0, 3.0, -2.0, 0.5, 2.0]).reshape([2, 2, 3, 1]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of X", np.zeros([2, 1, 1], "float64"))))
