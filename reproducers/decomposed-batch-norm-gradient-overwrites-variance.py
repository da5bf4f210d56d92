# With global statistics, the decomposed gradient leaves 1 / sqrt(variance + epsilon) in the running
# variance.
# api.batch_norm, grad check, prim path, float64, cpu: the operator changed its input running_var: 1
# of 1 elements differ; worst at [0]: got 1.0535211365569934, expected ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestFunctionalBatchNorm::test[witness-decomposed-batch-norm-gradient-overwrites-variance]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 1], "float64")
    running_mean = paddle.static.data("running_mean", [1], "float64")
    running_var = paddle.static.data("running_var", [1], "float64")
    x.stop_gradient = False
    running_mean.stop_gradient = False
    running_var.stop_gradient = False
    out = paddle.nn.functional.batch_norm(x=x, running_mean=running_mean, running_var=running_var, epsilon=0.0009765625)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of x": gradients[0]}
feed = {
    "x": np.array([[1.0]]), "running_mean": np.array([2.0]),
    "running_var": paddle.base.create_lod_tensor(np.array([0.9]), [], paddle.CPUPlace()),
    "Out.cotangent": np.array([[1.0]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(feed["running_var"]), np.array([0.9])
assert (got.shape, got.tobytes()) == (expected.shape, expected.tobytes()), f"got {got}, expected {expected}"
