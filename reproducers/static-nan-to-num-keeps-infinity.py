# In PIR, float64 infinities stay infinite. The documentation and eager give the largest finite
# values.
# api.nan_to_num, output check, pir path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_finiteness.py::TestNanToNum::test[witness-static-nan-to-num-keeps-infinity]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [5], "float64")
    out = paddle.nan_to_num(x=x)
    fetch = {"Out": out}
feed = {"x": np.array([np.nan, np.inf, -np.inf, 3.0, 0.5])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = np.array([0.0, 1.79769e+308, -1.79769e+308, 3.0, 0.5])
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=9.7e-06, atol=2.6e-07)
