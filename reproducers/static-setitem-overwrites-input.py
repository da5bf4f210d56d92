# In PIR, paddle.static.setitem overwrites x. Paddle's guide to indexing says that it works out of
# place.
# api.static_setitem, output check, pir path, float64, cpu: the operator changed its input x: 1 of 2
# elements differ; worst at [1]: got 1.5, expected 2.0, allowed 0.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestStaticSetItem::test[witness-static-setitem-overwrites-input]

import numpy as np
import paddle

def written(x, key, value):
    """Static graphs have a function in the place of the statement."""
    x = paddle.assign(x)
    if not paddle.in_dynamic_mode():
        return paddle.static.setitem(x, key, value)
    x[key] = value
    return x

def static_setitem(x):
    """No copy is made here, so the input must be left alone."""
    if paddle.in_dynamic_mode():
        return written(x, 1, 1.5)
    return paddle.static.setitem(x, 1, 1.5)

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2], "float64")
    out = static_setitem(x=x)
    fetch = {"Out": out}
feed = {"x": paddle.base.create_lod_tensor(np.array([1.0, 2.0]), [], paddle.CPUPlace())}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(feed["x"]), np.array([1.0, 2.0])
assert (got.shape, got.tobytes()) == (expected.shape, expected.tobytes()), f"got {got}, expected {expected}"
