# The decomposition accepts an id beyond the depth, which the kernel refuses.
# one_hot_v2, refusal check, prim path, int64, cpu: it returns a result of shape [2, 3], and should
# raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_ids.py::TestOneHot::test[witness-decomposed-one-hot-accepts-any-id]

import numpy as np
import paddle
from paddle.base import core

with np.testing.assert_raises(Exception):
    paddle.enable_static()
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [2], "int64")
        out = paddle.nn.functional.one_hot(x, num_classes=3)
        results = [paddle.assign(out)]
        core._set_prim_forward_enabled(True)
        paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
        [out] = paddle.decomposition.decompose(program, results)
        core._set_prim_forward_enabled(False)
        fetch = {"Out": out}
    feed = {"X": np.array([0, 3])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    print(np.array(results["Out"]))
