# With fewer reflections than rows, it multiplies by the first columns of Q alone. The result is
# documented to have the shape of y.
# api.ormqr, output check, pir path, float64, cpu: Out: shape is [1, 1], expected [2, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_factorisations.py::TestOrmqr::test[witness-ormqr-uses-reduced-q]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 1], "float64")
    tau = paddle.static.data("tau", [1], "float64")
    y = paddle.static.data("y", [2, 1], "float64")
    out = paddle.linalg.ormqr(x=x, tau=tau, y=y, transpose=True)
    fetch = {"Out": out}
feed = {
    "x": np.array([[0.5], [0.25]]), "tau": np.array([0.8]), "y": np.array([[3.0], [0.5]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["Out"]).shape, (2, 1)
assert got == expected, f"got {got}, expected {expected}"
