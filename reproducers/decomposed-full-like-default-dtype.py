# The rule does not take the input's dtype when none is given, as the operator does.
# fill_any_like, output check, prim path, float64, cpu: raised TypeError: (InvalidType) Check data
# type error for op: full, dtype: Undefined(ALL_DTYPE), and expected_dtype: ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_full.py::TestFullLike::test[witness-decomposed-full-like-default-dtype]

import numpy as np
import paddle
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1], "float64")
    out = paddle._C_ops.full_like(x, 1.0, None, paddle.CPUPlace())
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"Out": out}
feed = {"X": np.array([1.0])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
