# With fewer repeat counts than axes, the decomposed gradient sums the wrong elements.
# tile, grad check, prim path, float64, cpu: wrong gradient of X.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_repeating.py::TestTile::test[witness-decomposed-tile-gradient]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

x_values = np.array([[[1.0], [2.0], [4.0]], [[3.0], [0.5], [5.0]]])
out_grad = np.resize(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0]), [2, 6, 3])
paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [2, 3, 1], "float64")
        x.stop_gradient = False
        out = paddle.tile(x, [2, 3])
        core._set_prim_backward_enabled(True)
        out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
        gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
        fetch = {"Out": out, "gradient of X": gradients[0]}
    feed = {"X": x_values, "Out.cotangent": out_grad}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.tile(x, [2, 3])
    return out.numpy()

steps = [1e-06 * np.eye(1, 6, i).reshape([2, 3, 1]) for i in [0, 4]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(np.array(results["gradient of X"]).ravel()[[0, 4]], expected, rtol=0, atol=0.006)
