# In PIR, a mask together with an integer array fails. Eager gives NumPy's result.
# api.subscript, output check, pir path, float64, cpu: raised ValueError: (InvalidArgument)
# BroadcastTensorsOp inputs does not satisfy bcast semantics, please check axis = ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestRead::test[witness-pir-subscript-with-mask-and-array]

import numpy as np
import paddle

def parsed(key, i=None, j=None):
    return eval(f"np.s_[{key}]", {"np": np, "i": i, "j": j})

def subscript(x, i=None, j=None, key=""):
    return x[parsed(key, i, j)]

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [4, 5, 1], "float64")
        i_ = paddle.static.data("i", [4], "bool")
        j = paddle.static.data("j", [2], "int64")
        out = subscript(x=x, i=i_, j=j, key="i, j")
        fetch = {"Out": out}
    feed = {
        "x": np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [4, 5, 1]),
        "i": np.array([True, False, False, True]), "j": np.array([4, 2]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
