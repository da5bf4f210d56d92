# The decomposition turns NaN into a number or an infinity.
# api.corrcoef, output check, prim path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_covariance.py::TestCorrcoef::test[witness-decomposition-drops-nan]

import numpy as np
import paddle
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 2], "float64")
    out = paddle.linalg.corrcoef(x=x)
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"Out": out}
feed = {"x": np.array([[1.0, np.nan], [-0.3, -2.0]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = np.array([[np.nan, np.nan], [np.nan, 1.0]])
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=1.1e-07, atol=0)
