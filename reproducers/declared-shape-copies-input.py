# It declares the shape of an input, and returns another.
# im2sequence, meta check, pir path, float32, cpu: Out: declared shape [2, 6], but it returns [18,
# 6].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_sequence_products.py::TestIm2Sequence::test[witness-im2sequence-gradient-ignores-real-sizes]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [2, 1, 5, 6], "float32")
    y = paddle.static.data("Y", [2, 2], "float32")
    out = paddle._C_ops.im2sequence(x, y, [2, 3], [1, 1], [0, 0, 0, 0], [2, 2])
    fetch = {"Out": out}
feed = {
    "X": np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5], "float32"), [2, 1, 5, 6]),
    "Y": np.array([[9.0, 12.0], [6.0, 5.0]], "float32"),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
