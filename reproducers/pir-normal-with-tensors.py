# Under PIR it takes a tensor for mean or std as a number, and raises.
# api.normal, output check, prim path, float32, cpu: raised TypeError: float() argument must be a
# string or a real number, not 'paddle.base.libpaddle.pir.OpResult'.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/random/test_continuous.py::TestNormal::test_one_mean

import numpy as np
import paddle
from paddle.base import core

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        std = paddle.static.data("std", [10000, 3], "float32")
        out = paddle.normal(std=std, mean=1.5)
        results = [paddle.assign(out)]
        core._set_prim_forward_enabled(True)
        [out] = paddle.decomposition.decompose(program, results)
        core._set_prim_forward_enabled(False)
        fetch = {"Out": out}
    feed = {"std": np.resize(np.array([0.25, 1.0, 0.5], "float32"), [10000, 3])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
