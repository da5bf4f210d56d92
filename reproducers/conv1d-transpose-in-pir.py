# The function builds legacy operators even under PIR, and fails on the dtype of a PIR value.
# api.conv1d_transpose, output check, pir path, float64, cpu: raised TypeError: Cannot interpret
# '<DataType.FLOAT64: 11>' as a data type.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_transposed_convolution.py::TestFunctionalConv1dTranspose::test[witness-conv1d-transpose-in-pir]

import numpy as np
import paddle

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [1, 1, 1], "float64")
        weight = paddle.static.data("weight", [1, 1, 1], "float64")
        out = paddle.nn.functional.conv1d_transpose(x=x, weight=weight, groups=1)
        fetch = {"Out": out}
    feed = {"x": np.array([[[1.0]]]), "weight": np.array([[[2.0]]])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
