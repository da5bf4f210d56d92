# The copy of an empty tensor has the shape [0], and can have another dtype.
# memcpy_h2d, meta check, pir path, float64, cpu: Out: declared shape [1, 0], but it returns [0].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_copies.py::TestMemcpyH2d::test[witness-copy-of-empty-tensor-loses-shape]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1, 0], "float64")
    out = paddle._C_ops.memcpy_h2d(x, 0)
    fetch = {"Out": out}
feed = {"X": np.zeros([1, 0], "float64")}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
