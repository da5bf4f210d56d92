# With fewer than two points, the integral should be 0. Paddle 2 raises an internal error, and in
# PIR the result's first axis has size 0.
# api.cumulative_trapezoid, meta check, pir path, float64, cpu: Out: declared shape [1, 0], but it
# returns [0, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_differences.py::TestCumulativeTrapezoid::test[witness-trapezoid-without-intervals]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    y = paddle.static.data("y", [1, 1], "float64")
    out = paddle.cumulative_trapezoid(y=y, axis=1)
    fetch = {"Out": out}
feed = {"y": np.array([[1.0]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
