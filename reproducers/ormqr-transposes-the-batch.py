# With transpose and two or more batch axes, it swaps other axes than those of the matrices.
# api.ormqr, output check, pir path, float64, cpu: raised ValueError: InvalidArgumentError: Input
# dimension size should be equal to 4, but received dimension size is ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_factorisations.py::TestOrmqr::test[witness-ormqr-transposes-the-batch]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 1, 1, 1], "float64")
    tau = paddle.static.data("tau", [1, 1, 1], "float64")
    y = paddle.static.data("y", [1, 1, 1, 1], "float64")
    out = paddle.linalg.ormqr(x=x, tau=tau, y=y, transpose=True)
    fetch = {"Out": out}
feed = {"x": np.array([[[[0.5]]]]), "tau": np.array([[[0.25]]]), "y": np.array([[[[4.0]]]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
