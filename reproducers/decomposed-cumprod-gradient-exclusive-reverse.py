# With both exclusive and reverse, the decomposed gradient is wrong, whether or not x holds a zero.
# cumprod, grad check, prim path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_scans.py::TestCumprod::test[witness-decomposed-cumprod-gradient-exclusive-reverse]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

x_values = np.array([1.0, 2.0])
out_grad = np.array([1.0, 3.0])
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [2], "float64")
    x.stop_gradient = False
    out = paddle._C_ops.cumprod(x, 0, True, True)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of X": gradients[0]}
feed = {"X": x_values, "Out.cotangent": out_grad}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle._C_ops.cumprod(x, 0, True, True)
    return out.numpy()

steps = [2e-06 * np.eye(1, 2, i).reshape([2]) for i in [1]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 4e-06 for h in steps]
np.testing.assert_allclose(np.array(results["gradient of X"]).ravel()[[1]], expected, rtol=0, atol=0.001)
