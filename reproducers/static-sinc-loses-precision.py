# In PIR a float64 result is off by 3e-8, which leaves few right digits near a whole number, and
# none at one. Eager agrees with NumPy.
# api.sinc, output check, pir path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_trigonometry.py::TestSinc::test[witness-static-sinc-loses-precision]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1], "float64")
    out = paddle.sinc(x=x)
    fetch = {"Out": out}
feed = {"x": np.array([1.0])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = np.array([3.89817e-17])
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=9.8e-06, atol=0)
