# A static graph leaves out the conjugate of each complex vector. With transpose, ormqr never
# conjugates, though it is documented to.
# api.ormqr, output check, pir path, complex128, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_factorisations.py::TestOrmqr::test[witness-householder-lacks-conjugate]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 1], "complex128")
    tau = paddle.static.data("tau", [1], "complex128")
    y = paddle.static.data("y", [1, 1], "complex128")
    out = paddle.linalg.ormqr(x=x, tau=tau, y=y, transpose=True)
    fetch = {"Out": out}
feed = {
    "x": np.array([[0.5+0.8j]]), "tau": np.array([0.25+0.1j]), "y": np.array([[4+0.5j]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = np.array([[2.95+0.775j]])
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=2.1e-07, atol=0)
