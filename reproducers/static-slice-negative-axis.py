# The static graphs use a negative axis as an index, so they return the whole input, raise or crash.
# Eager counts it from the end.
# slice, meta check, pir path, float64, cpu: Out: declared shape [0], but it returns [1]. It shows
# only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_slices.py::TestSlice::test[witness-static-slice-negative-axis]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input = paddle.static.data("Input", [1], "float64")
    out = paddle._C_ops.slice(input, [-1], [2], [3], [], [])
    fetch = {"Out": out}
feed = {"Input": np.array([1.0])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
