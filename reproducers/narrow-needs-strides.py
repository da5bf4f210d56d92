# In a static program, the function asks a value for its strides, and fails with an AttributeError.
# api.narrow, output check, pir path, float64, cpu: raised AttributeError:
# 'paddle.base.libpaddle.pir.Value' object has no attribute 'strides'.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_slices.py::TestNarrow::test[witness-narrow-needs-strides]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input = paddle.static.data("input", [1, 2], "float64")
    out = paddle.narrow(input=input, dim=1, start=1, length=1)
    fetch = {"Out": out}
feed = {"input": np.array([[1.0, 2.0]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
