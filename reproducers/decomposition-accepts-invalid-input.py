# The kernel refuses this input, but the operators of its decomposition do not.
# api.take, refusal check, prim path, float64, cpu: it returns a result of shape [1], and should
# raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_gather.py::TestTake::test[witness-decomposition-accepts-invalid-input]

import numpy as np
import paddle
from paddle.base import core

with np.testing.assert_raises(Exception):
    paddle.enable_static()
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [0], "float64")
        index = paddle.static.data("index", [1], "int64")
        out = paddle.take(x=x, index=index, mode="raise")
        results = [paddle.assign(out)]
        core._set_prim_forward_enabled(True)
        paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
        [out] = paddle.decomposition.decompose(program, results)
        core._set_prim_forward_enabled(False)
        fetch = {"Out": out}
    feed = {"x": np.zeros([0], "float64"), "index": np.array([0])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    print(np.array(results["Out"]))
