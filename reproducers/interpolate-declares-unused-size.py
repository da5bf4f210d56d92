# When the size comes from the OutSize tensor, it declares the unused out_h and out_w. Unknown is
# -1.
# bilinear_interp_v2, meta check, pir path, float64, cpu: Out: declared shape [1, 1, 0, 0], but it
# returns [1, 1, 8, 4].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_interpolation.py::TestBilinear::test[witness-interpolate-declares-unused-size]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1, 1, 1, 1], "float64")
    out_size = paddle.static.data("OutSize", [2], "int32")
    out = paddle._C_ops.bilinear_interp(x, out_size, None, None, "NCHW", 0, 0, 0, [], "bilinear", False, 0)
    fetch = {"Out": out}
feed = {"X": np.array([[[[1.0]]]]), "OutSize": np.array([8, 4], "int32")}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
