# The function was not ported to PIR, and raises an internal error there. cov and corrcoef give
# infinities and NaN.
# api.histogram_bin_edges, output check, pir path, float64, cpu: raised TypeError: The type of
# 'input' in histogram_bin_edges must be <class 'paddle.base.framework.Variable'>, but ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_counting.py::TestHistogramBinEdges::test[witness-python-function-not-ported-to-pir]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input = paddle.static.data("input", [], "float64")
    out = paddle.histogram_bin_edges(input=input, bins=4)
    fetch = {"Out": out}
feed = {"input": np.array(1.0)}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
