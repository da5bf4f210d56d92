# In PIR, the gradient passes through the elements of a slice that a number has overwritten. It is 0
# there, as in eager.
# api.setitem_number, grad check, pir path, float64, cpu: wrong gradient of x.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestWriteNumber::test[witness-static-setitem-gradient-passes-through]

import numpy as np
import paddle
from paddle.autograd import ir_backward

def written(x, key, value):
    """Static graphs have a function in the place of the statement."""
    x = paddle.assign(x)
    if not paddle.in_dynamic_mode():
        return paddle.static.setitem(x, key, value)
    x[key] = value
    return x

def parsed(key, i=None, j=None):
    return eval(f"np.s_[{key}]", {"np": np, "i": i, "j": j})

def setitem_number(x, i=None, j=None, key=""):
    return written(x, parsed(key, i, j), 1.5)

x_values = np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0]).reshape([2, 2, 2])
out_grad = np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0]).reshape([2, 2, 2])
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 2, 2], "float64")
    x.stop_gradient = False
    out = setitem_number(x=x, key="1:, :-1, 1:100:2")
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of x": gradients[0]}
feed = {"x": x_values, "Out.cotangent": out_grad}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = setitem_number(x=x, key="1:, :-1, 1:100:2")
    return out.numpy()

steps = [5e-06 * np.eye(1, 8, i).reshape([2, 2, 2]) for i in [5]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 1e-05 for h in steps]
np.testing.assert_allclose(np.array(results["gradient of x"]).ravel()[[5]], expected, rtol=0, atol=0.0015)
