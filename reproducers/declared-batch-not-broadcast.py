# It declares the batch axes of one operand, and does not broadcast them.
# solve, meta check, pir path, float64, cpu: Out: declared shape [2, 1, 1, 2], but it returns [2, 2,
# 1, 2].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_solvers.py::TestSolve::test[witness-declared-batch-not-broadcast]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [2, 1, 1, 1], "float64")
    y = paddle.static.data("Y", [1, 2, 1, 2], "float64")
    out = paddle.linalg.solve(x, y)
    fetch = {"Out": out}
feed = {
    "X": np.array([[[[3.25]]], [[[3.5]]]]), "Y": np.array([[[[1.0, 2.0]], [[4.0, 3.0]]]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
