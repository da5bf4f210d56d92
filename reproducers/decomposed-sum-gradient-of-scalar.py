# The decomposed gradient of a sum over the last axis of a 0-D tensor raises an internal error.
# api.vecdot, grad check, prim path, float64, cpu: raised IndexError: (OutOfRange) Your index [0]
# exceeds the number of elements in origin_dims[0]. [Hint: Expected k < ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_vector_products.py::TestVecdot::test[witness-decomposed-sum-gradient-of-scalar]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [], "float64")
    y = paddle.static.data("y", [], "float64")
    x.stop_gradient = False
    y.stop_gradient = False
    out = paddle.linalg.vecdot(x=x, y=y)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x, y], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of x": gradients[0], "gradient of y": gradients[1]}
    fetch = {name: each for name, each in fetch.items() if each is not None}
feed = {"x": np.array(1.0), "y": np.array(2.0), "Out.cotangent": np.array(1.0)}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of x", np.zeros([], "float64"))), np.array(results.get("gradient of y", np.zeros([], "float64"))))
