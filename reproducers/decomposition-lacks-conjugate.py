# The decomposed gradient leaves out the conjugate.
# api.vecdot, grad check, prim path, complex64, cpu: wrong gradient of x and gradient of y.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_vector_products.py::TestVecdot::test[complex64]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

x_values = np.array([1+4j], "complex64")
y_values = np.array([2+3j], "complex64")
out_grad = np.array(1+3j, "complex64")
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1], "complex64")
    y = paddle.static.data("y", [1], "complex64")
    x.stop_gradient = False
    y.stop_gradient = False
    out = paddle.linalg.vecdot(x=x, y=y)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x, y], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of x": gradients[0], "gradient of y": gradients[1]}
feed = {"x": x_values, "y": y_values, "Out.cotangent": out_grad}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(x_values):
    x = paddle.to_tensor(x_values)
    y = paddle.to_tensor(np.array([2+3j]))
    out = paddle.linalg.vecdot(x=x, y=y)
    return out.numpy()

steps = [4e-06 * np.eye(1, 1, i, "complex128").reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values.astype("complex128") + h) - forward(x_values.astype("complex128") - h)).real / 8e-06 for h in steps]
np.testing.assert_allclose(np.array(results["gradient of x"]).ravel()[[0]].real, expected, rtol=0, atol=0.018)

def forward(y_values):
    x = paddle.to_tensor(np.array([1+4j]))
    y = paddle.to_tensor(y_values)
    out = paddle.linalg.vecdot(x=x, y=y)
    return out.numpy()

steps = [4e-06j * np.eye(1, 1, i, "complex128").reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(y_values.astype("complex128") + h) - forward(y_values.astype("complex128") - h)).real / 8e-06 for h in steps]
np.testing.assert_allclose(np.array(results["gradient of y"]).ravel()[[0]].imag, expected, rtol=0, atol=0.008)
