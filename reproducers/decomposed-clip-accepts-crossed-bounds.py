# The decomposition returns a result where min is above max. The kernel refuses that.
# clip, refusal check, prim path, float64, cpu: it returns a result of shape [1], and should raise
# an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_scale_and_clip.py::TestClip::test[witness-decomposed-clip-accepts-crossed-bounds]

import numpy as np
import paddle
from paddle.base import core

with np.testing.assert_raises(Exception):
    paddle.enable_static()
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1], "float64")
        out = paddle.clip(x, min=1.0, max=-1.0)
        results = [paddle.assign(out)]
        core._set_prim_forward_enabled(True)
        paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
        [out] = paddle.decomposition.decompose(program, results)
        core._set_prim_forward_enabled(False)
        fetch = {"Out": out}
    feed = {"X": np.array([1.0])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    print(np.array(results["Out"]))
