# If one value is passed for two inputs, the static program cannot add up its two gradients.
# multi_dot, grad check, pir path, float64, cpu: raised ValueError: InvalidArgumentError: The type
# of data we are trying to retrieve (float32) does not match the ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestMultiDot::test[witness-pir-gradient-of-one-value-passed-twice]

import numpy as np
import paddle
from paddle.autograd import ir_backward

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x0 = paddle.static.data("X0", [1, 1], "float64")
    x0.stop_gradient = False
    out = paddle.linalg.multi_dot([x0, x0])
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x0], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of X0": gradients[0]}
feed = {"X0": np.array([[1.0]]), "Out.cotangent": np.array([[1.0]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of X0", np.zeros([1, 1], "float64"))))
