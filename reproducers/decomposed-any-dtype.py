# The decomposition returns the dtype of x. The kernel returns booleans.
# reduce_any, output check, prim path, float64, cpu: Out: dtype is float64, expected bool.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestAny::test[witness-decomposed-any-dtype]

import numpy as np
import paddle
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1], "float64")
    out = paddle.any(x, axis=[0])
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"Out": out}
feed = {"X": np.array([1.0])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["Out"]).dtype, "bool"
assert got == expected, f"got {got}, expected {expected}"
