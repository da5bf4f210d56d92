# The decomposed gradient of one element of a tensor cannot be built. For a vector on Paddle 3, it
# is 1, whatever the cotangent.
# api.getitem, grad check, prim path, float64, cpu: wrong gradient of x.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestGetItem::test[witness-decomposed-gradient-of-one-element]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

def getitem(x, index):
    return x[index]

x_values = np.array([-0.5909554273681261, -0.47005921756470853])
out_grad = np.array(-0.9365634244442238)
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2], "float64")
    x.stop_gradient = False
    out = getitem(x=x, index=1)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of x": gradients[0]}
feed = {"x": x_values, "Out.cotangent": out_grad}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = getitem(x=x, index=1)
    return out.numpy()

steps = [1e-06 * np.eye(1, 2, i).reshape([2]) for i in [1]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(np.array(results["gradient of x"]).ravel()[[1]], expected, rtol=0, atol=0.0019)
