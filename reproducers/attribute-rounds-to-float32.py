# The value is stored as float32, which cannot hold it.
# api.index_fill, output check, pir path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestIndexFill::test[witness-attribute-rounds-to-float32]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 1], "float64")
    index = paddle.static.data("index", [1], "int64")
    out = paddle.index_fill(x=x, index=index, axis=1, value=1e+39)
    fetch = {"Out": out}
feed = {"x": np.array([[1.0]]), "index": np.array([0])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = np.array([[1e+39]])
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=1.1e-07, atol=0)
