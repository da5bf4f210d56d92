# The decomposed gradient of a complex input is 0. The kernel's is right.
# angle, grad check, prim path, complex128, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/complex/test_complex_parts.py::TestAngle::test[witness-decomposed-angle-gradient]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

x_values = np.array([1+4j])
out_grad = np.array([1.0])
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1], "complex128")
    x.stop_gradient = False
    out = paddle.angle(x)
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
    out = paddle.angle(x)
    return out.numpy()

steps = [4e-06 * np.eye(1, 1, i, "complex128").reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)).real / 8e-06 for h in steps]
np.testing.assert_allclose(np.array(results["gradient of X"]).ravel()[[0]].real, expected, rtol=0, atol=0.00024)
