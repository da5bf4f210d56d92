# With an inner size of 0, the result is uninitialised memory. An empty sum is 0.
# fusion_squared_mat_sub, output check, pir path, float64, cpu: wrong Out. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestFusionSquaredMatSub::test[witness-empty-product-is-uninitialised]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1, 0], "float64")
    y = paddle.static.data("Y", [0, 1], "float64")
    out = paddle._C_ops.fusion_squared_mat_sub(x, y, 0.5)
    fetch = {"Out": out}
feed = {"X": np.zeros([1, 0], "float64"), "Y": np.zeros([0, 1], "float64")}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = np.array([[0.0]])
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=0, atol=0)
