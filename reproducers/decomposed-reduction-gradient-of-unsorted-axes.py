# The decomposed gradient raises if some of the axes are reduced and dropped, and they are not in
# order.
# reduce_max, grad check, prim path, float64, cpu: raised IndexError: (OutOfRange) Your index [1]
# exceeds the number of elements in origin_dims[1]. [Hint: Expected k < ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestMax::test[witness-decomposed-reduction-gradient-of-unsorted-axes]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1, 1, 1], "float64")
        x.stop_gradient = False
        out = paddle.max(x, axis=[-2, -4, -3])
        core._set_prim_backward_enabled(True)
        out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
        gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
        fetch = {"Out": out, "gradient of X": gradients[0]}
    feed = {"X": np.array([[[[1.0]]]]), "Out.cotangent": np.array([1.0])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of X", np.zeros([1, 1, 1, 1], "float64"))))
