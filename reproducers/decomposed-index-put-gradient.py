# The decomposed gradient of index_put fails if an index is a mask, or if the indices broadcast.
# api.setitem, grad check, prim path, float64, cpu: raised TypeError: (InvalidType) All the Values
# in the input must have the same data type.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestWriteTensor::test[witness-decomposed-index-put-gradient]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

def written(x, key, value):
    """Static graphs have a function in the place of the statement."""
    x = paddle.assign(x)
    if not paddle.in_dynamic_mode():
        return paddle.static.setitem(x, key, value)
    x[key] = value
    return x

def parsed(key, i=None, j=None):
    return eval(f"np.s_[{key}]", {"np": np, "i": i, "j": j})

def setitem(x, value, i=None, j=None, key=""):
    return written(x, parsed(key, i, j), value)

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 5, 1], "float64")
    value = paddle.static.data("value", [1, 1], "float64")
    i_ = paddle.static.data("i", [1], "bool")
    j = paddle.static.data("j", [1], "int64")
    x.stop_gradient = False
    value.stop_gradient = False
    out = setitem(x=x, value=value, i=i_, j=j, key="i, j")
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x, value], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of x": gradients[0], "gradient of value": gradients[1]}
    fetch = {name: each for name, each in fetch.items() if each is not None}
feed = {
    "x": np.array([[[1.0], [2.0], [4.0], [3.0], [0.5]]]), "value": np.array([[7.0]]),
    "i": np.array([True]), "j": np.array([4]),
    "Out.cotangent": np.array([[[1.0], [3.0], [-2.0], [0.5], [2.0]]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of x", np.zeros([1, 5, 1], "float64"))), np.array(results.get("gradient of value", np.zeros([1, 1], "float64"))))
