# Along an axis of a tensor without axes, the decomposition divides by a size from beyond the list
# of sizes.
# reduce_mean, output check, prim path, float64, cpu: wrong Out. It shows only in some runs, so a
# run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestMean::test[witness-decomposed-mean-of-0-d]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [], "float64")
    out = paddle.mean(x, axis=[0])
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"Out": out}
feed = {"X": np.array(1.0)}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = np.array(1.0)
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=1.1e-07, atol=0)
