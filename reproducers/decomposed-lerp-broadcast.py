# The decomposition fails where the weight makes the result larger than x and y do. The kernel
# broadcasts all three.
# lerp, output check, prim path, float64, cpu: raised ValueError: (InvalidArgument) The number of
# elements (1) of 'shape' for expand_v2 op must be greater than or ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_selection.py::TestLerp::test[witness-decomposed-lerp-broadcast]

import numpy as np
import paddle
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1], "float64")
    y = paddle.static.data("Y", [1], "float64")
    weight = paddle.static.data("Weight", [1, 1], "float64")
    out = paddle.lerp(x, y, weight)
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"Out": out}
feed = {"X": np.array([1.0]), "Y": np.array([2.0]), "Weight": np.array([[4.0]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
