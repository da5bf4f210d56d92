# A static program refuses more parts than the axis has elements. Eager returns empty parts, as
# NumPy does.
# api.tensor_split, output check, pir path, float64, cpu: raised AssertionError:
# len(num_or_sections) must not be more than input.shape[dim].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_split.py::TestTensorSplit::test[witness-static-split-refuses-empty-parts]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1], "float64")
    out0 = paddle.utils.flatten(paddle.tensor_split(x=x, num_or_indices=3, axis=0))[0]
    fetch = {"Out0": out0}
feed = {"x": np.array([1.0])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out0"]))
