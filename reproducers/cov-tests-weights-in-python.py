# With weights, it tests their values in Python, so it cannot be built in PIR.
# api.cov, output check, pir path, float64, cpu: raised TypeError: bool(Tensor) is not supported in
# static graph mode. Because it's value is not available during the ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_covariance.py::TestCov::test[witness-cov-tests-weights-in-python]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 4], "float64")
    fweights = paddle.static.data("fweights", [4], "int64")
    aweights = paddle.static.data("aweights", [4], "float64")
    out = paddle.linalg.cov(x=x, fweights=fweights, aweights=aweights)
    fetch = {"Out": out}
feed = {
    "x": np.array([[1.0, 2.0, 4.0, 3.0]]), "fweights": np.array([1, 3, 2, 1]),
    "aweights": np.array([0.5, 1.0, 2.0, 0.25]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
