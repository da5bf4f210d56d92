# The decomposition uses an operator that has no CPU kernel for this dtype.
# api.diagflat, output check, prim path, complex64, cpu: raised TypeError: (InvalidType) Check data
# type error for op: put_along_axis, input: arr, arr.dtype: complex64, and ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_diagonals.py::TestDiagflat::test[witness-decomposition-needs-missing-kernel]

import numpy as np
import paddle
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1], "complex64")
    out = paddle.diagflat(x=x, offset=1)
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"Out": out}
feed = {"x": np.array([1+4j], "complex64")}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
