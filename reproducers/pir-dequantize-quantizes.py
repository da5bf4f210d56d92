# PIR runs quantize_linear in its place, which takes only float32. Level 1 at a scale of 1 gives
# 127, and should give 1 / 127.
# dequantize_linear, output check, pir path, float64, cpu: raised TypeError: (InvalidType) Check
# data type error for op: quantize_linear, input: x, x.dtype: float64, and ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/quantization/test_linear_quantization.py::TestDequantizeLinear::test[witness-pir-dequantize-quantizes]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1], "float64")
    scale = paddle.static.data("Scale", [1], "float64")
    zero_point = paddle.static.data("ZeroPoint", [1], "float64")
    y = paddle._C_ops.dequantize_linear(x, scale, zero_point, None, None, 0, 8, -128, 127, 0, True, False)
    fetch = {"Y": y}
feed = {"X": np.array([3.0]), "Scale": np.array([2.0]), "ZeroPoint": np.array([0.0])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Y"]))
