# The rule takes num_columns = -1 for a size. The operator reads it as num_rows, and it is the
# legacy default.
# eye, output check, prim path, float64, cpu: raised ValueError: (InvalidArgument) Each value of
# attribute 'shape' is expected to be no less than 0. But received: ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_eye_and_indices.py::TestEye::test[witness-decomposed-eye-default-columns]

import numpy as np
import paddle
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    out = paddle._C_ops.eye(3, -1, paddle.pir.core.convert_np_dtype_to_dtype_("float64"), paddle.CPUPlace())
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"Out": out}
feed = {}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
