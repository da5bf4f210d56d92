# If an optional input is absent, a static program cannot be built or differentiated, or it crashes.
# quantize_linear, output check, pir path, float32, cpu: raised ValueError: (InvalidArgument) The
# current MetaTensor is not initialized. [Hint: Expected ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/quantization/test_linear_quantization.py::TestQuantizeLinear::test[witness-static-graph-demands-optional-input]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1, 1], "float32")
    scale = paddle.static.data("Scale", [1], "float32")
    zero_point = paddle.static.data("ZeroPoint", [1], "float32")
    y = paddle._C_ops.quantize_linear(x, scale, zero_point, None, None, 0, 8, -128, 127, 0, True, False)
    fetch = {"Y": y}
feed = {
    "X": np.array([[1.0]], "float32"), "Scale": np.array([2.0], "float32"),
    "ZeroPoint": np.array([0.0], "float32"),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Y"]))
