# If the axis is a tensor, as in PIR it always is, an empty result has the shape that axis 0 would
# give, or the shape [0].
# api.gather, meta check, pir path, float64, cpu: Out: declared shape [0, 1], but it returns [0].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_gather.py::TestGatherFunction::test[witness-gather-of-empty-input-loses-shape]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [0, 1, 1], "float64")
    index = paddle.static.data("Index", [], "int64")
    out = paddle.gather(x=x, index=index, axis=2)
    fetch = {"Out": out}
feed = {"X": np.zeros([0, 1, 1], "float64"), "Index": np.array(0)}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
