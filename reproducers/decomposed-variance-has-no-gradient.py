# In training it decomposes to variance, which has neither a gradient nor a rule.
# api.batch_norm, grad check, prim path, float64, cpu: raised ValueError: op 'pd_op.variance' has no
# grad op, consider enable prim to decompose it. The gradient goes through the decomposed forward
# pass.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestFunctionalBatchNorm::test[witness-decomposed-variance-has-no-gradient]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [3, 1, 1], "float64")
    running_mean = paddle.static.data("running_mean", [1], "float64")
    running_var = paddle.static.data("running_var", [1], "float64")
    x.stop_gradient = False
    running_mean.stop_gradient = False
    running_var.stop_gradient = False
    out = paddle.nn.functional.batch_norm(x=x, running_mean=running_mean, running_var=running_var, epsilon=0.0009765625, training=True, momentum=1.0)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of x": gradients[0]}
feed = {
    "x": np.array([[[1.0]], [[2.0]], [[4.0]]]), "running_mean": np.array([1.5]),
    "running_var": np.array([0.75]),
    "Out.cotangent": np.array([[[1.0]], [[3.0]], [[-2.0]]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of x", np.zeros([3, 1, 1], "float64"))))
