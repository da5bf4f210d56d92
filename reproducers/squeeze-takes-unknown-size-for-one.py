# An axis of unknown size is declared to be removed. If its size is not 1, the kernel keeps it.
# squeeze2, meta check, pir path, float64, cpu: Out: declared shape [-1, -1], but it returns [1, 2,
# 1]. The program declares some sizes as -1.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_reshape.py::TestSqueeze::test[witness-squeeze-takes-unknown-size-for-one]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [-1, -1, -1], "float64")
    out = paddle.squeeze(x, axis=[1])
    fetch = {"Out": out}
feed = {"X": np.array([[[1.0], [2.0]]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
