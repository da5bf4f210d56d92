# For an empty input in a static graph, the result keeps a size of -1 if k is a tensor, as in PIR it
# always is. It cannot be fetched.
# top_k_v2, output check, pir path, float64, cpu: raised ValueError: negative dimensions are not
# allowed.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_sorting.py::TestTopK::test[witness-topk-of-empty-input-keeps-unknown-size]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [0, 1], "float64")
    out = paddle.utils.flatten(paddle.topk(x, 3, axis=1))[0]
    fetch = {"Out": out}
feed = {"X": np.zeros([0, 1], "float64")}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
