# The legacy eager function makes no tensors for the optional outputs, so the kernel meets a null
# pointer.
# quantize_linear, output check, eager path, float32, cpu: raised ValueError: (InvalidArgument)
# Required tensor shall not be nullptr, but received nullptr. [Hint: tensor ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/quantization/test_linear_quantization.py::TestQuantizeLinear::test[witness-legacy-eager-lacks-optional-outputs]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0]], "float32"))
scale = paddle.to_tensor(np.array([2.0], "float32"))
zero_point = paddle.to_tensor(np.array([0.0], "float32"))
results = {"Y": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("quantize_linear", {"X": [x], "Scale": [scale], "ZeroPoint": [zero_point]}, results, {"quant_axis": 0, "is_test": False})
results = paddle.utils.flatten(list(results.values()))
