# Its Python code computes with an unknown size, -1, as if it were real. It then raises, or gives a
# wrong result.
# api.diagonal_scatter, meta check, pir path, float64, cpu: raised AssertionError: the y shape
# should be [1, -2]. The program declares some sizes as -1.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_diagonals.py::TestDiagonalScatter::test[witness-fill-diagonal-tensor-no-gradient]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [-1, 1, 1], "float64")
    y = paddle.static.data("y", [1, 1], "float64")
    out = paddle.diagonal_scatter(x=x, y=y, offset=1, axis1=2, axis2=0)
    fetch = {"Out": out}
feed = {"x": np.array([[[1.0]], [[2.0]]]), "y": np.array([[4.0]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
