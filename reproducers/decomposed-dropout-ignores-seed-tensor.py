# The decomposition ignores a seed that is given as a tensor, so each run draws another mask.
# dropout, grad check, prim path, float64, cpu: wrong gradient of X. The gradient goes through the
# decomposed forward pass.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/random/test_dropout.py::TestDropoutInTraining::test[witness-decomposed-dropout-ignores-seed-tensor]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core
from paddle.base.data_feeder import convert_dtype

x_values = np.array([1.0])
out_grad = np.array([1.0])
paddle.seed(2187158290)
paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1], "float64")
        seed = paddle.static.data("Seed", [1], "int32")
        x.stop_gradient = False
        out = paddle.utils.flatten(paddle._C_ops.dropout(x, seed, 0.25, False, "upscale_in_train", 0, False))[0]
        core._set_prim_backward_enabled(True)
        core._clear_prim_vjp_skip_default_ops()
        results = [paddle.assign(out)]
        core._set_prim_forward_enabled(True)
        paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
        [out] = paddle.decomposition.decompose(program, results)
        core._set_prim_forward_enabled(False)
        out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
        gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
        fetch = {"Out": out, "gradient of X": gradients[0]}
        fetch = {name: each for name, each in fetch.items() if each is not None}
    feed = {
        "X": x_values, "Seed": np.array([7], "int32"),
        "Out.cotangent": out_grad.astype(convert_dtype(out_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(x_values):
    paddle.seed(2187158290)
    x = paddle.to_tensor(x_values)
    seed = paddle.to_tensor(np.array([7], "int32"))
    out = paddle.utils.flatten(paddle._C_ops.dropout(x, seed, 0.25, False, "upscale_in_train", 0, False))[0]
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(np.array(results.get("gradient of X", np.zeros([1], "float64"))).ravel()[[0]], expected, rtol=0, atol=0.0013)
