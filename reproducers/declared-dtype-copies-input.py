# An output is declared in the dtype of an input, and comes back in another. A later operator or
# pass that trusts the declaration may raise.
# api.pinv, output check, pir path, complex128, cpu: raised TypeError: (InvalidType) Check data type
# error for op: max, input: x, x.dtype: complex128, and ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_inverses.py::TestPinv::test[witness-pinv-refuses-complex]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 1, 1], "complex128")
    out = paddle.linalg.pinv(x=x)
    fetch = {"Out": out}
feed = {"x": np.array([[[0.24253562503633308+0.9701425001453319j]]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
