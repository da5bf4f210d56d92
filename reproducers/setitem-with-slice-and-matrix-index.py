# x[::2, index] = value goes wrong for an index with several axes. PIR fails, and before 3.1, eager
# puts the values in the wrong places.
# api.setitem, output check, pir path, float64, cpu: raised ValueError: InvalidArgumentError: Input
# dimension size should be equal to 4, but received dimension size is ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestWriteTensor::test[witness-setitem-with-slice-and-matrix-index]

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

def setitem(x, value, i=None, j=None, key=""):
    return written(x, parsed(key, i, j), value)

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 5, 1], "float64")
    value = paddle.static.data("value", [1, 1, 1, 1], "float64")
    i_ = paddle.static.data("i", [1, 1], "int64")
    out = setitem(x=x, value=value, i=i_, key=": :2, i")
    fetch = {"Out": out}
feed = {
    "x": np.array([[[1.0], [2.0], [4.0], [3.0], [0.5]]]), "value": np.array([[[[5.0]]]]),
    "i": np.array([[4]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
