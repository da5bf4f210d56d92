# The static graphs declare the new shape, but return the input in its old one.
# view_shape, meta check, pir path, float64, cpu: out: declared shape [2, 3], but it returns [1, 6].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_views.py::TestViewShape::test[witness-static-view-keeps-shape]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input = paddle.static.data("input", [1, 6], "float64")
    out = paddle._C_ops.view_shape(input, [-1, 3])
    fetch = {"out": out}
feed = {"input": np.array([[1.0, 2.0, 4.0, 3.0, 0.5, 5.0]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["out"].shape), list(np.array(results["out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
