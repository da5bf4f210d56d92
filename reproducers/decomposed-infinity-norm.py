# The decomposition of an infinite norm does not take absolute values, or has no finite gradient.
# api.pairwise_distance, output check, prim path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_distances.py::TestPairwiseDistance::test[witness-decomposed-infinity-norm]

import numpy as np
import paddle
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2], "float64")
    y = paddle.static.data("y", [2], "float64")
    out = paddle.nn.functional.pairwise_distance(x=x, y=y, epsilon=0.25, p=np.inf)
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"Out": out}
feed = {"x": np.array([13.96, 0.01]), "y": np.array([21.8, 1.54])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = np.array(7.59)
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=2.1e-07, atol=0)
