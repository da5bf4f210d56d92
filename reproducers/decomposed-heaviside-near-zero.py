# The decomposition takes an input below 1e-15 for zero.
# elementwise_heaviside, output check, prim path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_selection.py::TestHeaviside::test[witness-decomposed-heaviside-near-zero]

import numpy as np
import paddle
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1], "float64")
    y = paddle.static.data("Y", [1], "float64")
    out = paddle.heaviside(x, y)
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"Out": out}
feed = {"X": np.array([1e-16]), "Y": np.array([0.5])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = np.array([1.0])
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=1.1e-07, atol=0)
