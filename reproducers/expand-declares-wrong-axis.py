# When axes are added, a size of -1 is declared as that of the wrong axis of the input.
# expand_v2, meta check, pir path, float64, cpu: Out: declared shape [2, 1, 3, -1], but it returns
# [2, 2, 3, 2].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_repeating.py::TestExpand::test[witness-expand-declares-wrong-axis]

import numpy as np
import paddle

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [2, 1, 2], "float64")
        out = paddle.expand(x, [2, -1, 3, -1])
        fetch = {"Out": out}
    feed = {"X": np.array([[[1.0, 2.0]], [[4.0, 3.0]]])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
