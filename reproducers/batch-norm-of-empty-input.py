# For an empty input the saved statistics are uninitialised memory, and the decomposed gradient of
# the scale multiplies by them.
# batch_norm, grad check, prim path, float64, cpu: raised ValueError: op 'pd_op.variance' has no
# grad op, consider enable prim to decompose it. The gradient goes through the decomposed forward
# pass. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestBatchNorm::test[0-size-3x4x3x0-4-4-epsilon=0.0009765625-momentum=0.75-4-4]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB
from paddle.autograd import ir_backward
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1, 1, 0], "float64")
    mean = paddle.static.data("Mean", [1], "float64")
    variance = paddle.static.data("Variance", [1], "float64")
    x.stop_gradient = False
    mean.stop_gradient = False
    variance.stop_gradient = False
    y = paddle.utils.flatten(paddle.nn.functional.batch_norm(x, mean, variance, momentum=0.75, epsilon=0.0009765625, use_global_stats=False))[0]
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    results = [paddle.assign(y)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [y] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    y_cotangent = paddle.static.data("Y.cotangent", y.shape, y.dtype)
    gradients = ir_backward.grad([y], [x], [y_cotangent], allow_unused=True)
    fetch = {"Y": y, "gradient of X": gradients[0]}
feed = {
    "X": np.zeros([1, 1, 0], "float64"), "Mean": np.array([1.0]),
    "Variance": np.array([0.6]), "Y.cotangent": np.zeros([1, 1, 0], "float64"),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Y"]), np.array(results.get("gradient of X", np.zeros([1, 1, 0], "float64"))))
