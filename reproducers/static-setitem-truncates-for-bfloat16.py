# In PIR, a number that is written to a bfloat16 tensor is first cast to uint16. So 1.5 becomes 1,
# and -100 about 65536.
# api.setitem_number, output check, pir path, bfloat16, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestWriteNumber::test[witness-static-setitem-truncates-for-bfloat16]

import numpy as np
import paddle

def written(x, key, value):
    """Static graphs have a function in the place of the statement."""
    x = paddle.assign(x)
    if not paddle.in_dynamic_mode():
        return paddle.static.setitem(x, key, value)
    x[key] = value
    return x

def parsed(key, i=None, j=None):
    return eval(f"np.s_[{key}]", {"np": np, "i": i, "j": j})

def setitem_number(x, i=None, j=None, key="", value=1.5):
    return written(x, parsed(key, i, j), value)

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 2, 2], "uint16")
    out = setitem_number(x=x, key="1:, :-1, 1:100:2")
    fetch = {"Out": out}
feed = {
    "x": np.array([16256, 16384, 16512, 16448, 16128, 16544, 16320, 16608], "uint16").reshape([2, 2, 2]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = (np.array([16256, 16384, 16512, 16448, 16128, 16320, 16320, 16608], "uint16").reshape([2, 2, 2]).astype("uint32") << np.uint32(16)).view("float32")
np.testing.assert_allclose((np.array(results["Out"]).astype("uint32") << np.uint32(16)).view("float32"), expected, rtol=0.01, atol=0.012)
