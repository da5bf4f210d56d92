# In a static graph, the gradient is wrong. It reaches the diagonal of x, which is not read.
# api.ormqr, grad check, prim path, float64, cpu: wrong gradient of x and gradient of tau. The
# gradient goes through the decomposed forward pass.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_factorisations.py::TestOrmqr::test[witness-householder-static-gradient]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

x_values = np.array([[0.5]])
tau_values = np.array([0.25])
out_grad = np.array([[1.0]])
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 1], "float64")
    tau = paddle.static.data("tau", [1], "float64")
    y = paddle.static.data("y", [1, 1], "float64")
    x.stop_gradient = False
    tau.stop_gradient = False
    y.stop_gradient = False
    out = paddle.linalg.ormqr(x=x, tau=tau, y=y)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x, tau, y], [out_cotangent], allow_unused=True)
    fetch = {
        "Out": out, "gradient of x": gradients[0], "gradient of tau": gradients[1],
        "gradient of y": gradients[2],
    }
feed = {"x": x_values, "tau": tau_values, "y": np.array([[4.0]]), "Out.cotangent": out_grad}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(x_values):
    paddle.enable_static()
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [1, 1], "float64")
        tau = paddle.static.data("tau", [1], "float64")
        y = paddle.static.data("y", [1, 1], "float64")
        out = paddle.linalg.ormqr(x=x, tau=tau, y=y)
        fetch = {"Out": out}
    feed = {"x": x_values, "tau": np.array([0.25]), "y": np.array([[4.0]])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    return np.array(results["Out"])

steps = [1e-06 * np.eye(1, 1, i).reshape([1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(np.array(results["gradient of x"]).ravel()[[0]], expected, rtol=0, atol=0.0018)

def forward(tau_values):
    paddle.enable_static()
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [1, 1], "float64")
        tau = paddle.static.data("tau", [1], "float64")
        y = paddle.static.data("y", [1, 1], "float64")
        out = paddle.linalg.ormqr(x=x, tau=tau, y=y)
        fetch = {"Out": out}
    feed = {"x": np.array([[0.5]]), "tau": tau_values, "y": np.array([[4.0]])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    return np.array(results["Out"])

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(tau_values + h) - forward(tau_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(np.array(results["gradient of tau"]).ravel()[[0]], expected, rtol=0, atol=0.005)
