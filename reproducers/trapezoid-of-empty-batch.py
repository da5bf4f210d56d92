# In PIR, an empty batch raises an internal error. Eager returns an empty result.
# api.cumulative_trapezoid, output check, pir path, float64, cpu: raised RuntimeError:
# PreconditionNotMetError: Tensor holds no memory. Call Tensor::mutable_data firstly. [Hint: ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_differences.py::TestCumulativeTrapezoid::test[witness-trapezoid-of-empty-batch]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    y = paddle.static.data("y", [0, 2], "float64")
    out = paddle.cumulative_trapezoid(y=y, axis=1)
    fetch = {"Out": out}
feed = {"y": np.zeros([0, 2], "float64")}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
