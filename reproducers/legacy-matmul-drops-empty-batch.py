# The old matmul operator takes an empty batch for no batch, and returns one matrix.
# matmul, output check, eager path, float64, cpu: Out: shape is [1, 1], expected [0, 1, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestLegacyMatmul::test[witness-legacy-matmul-drops-empty-batch]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0, 1, 1], "float64"))
y = paddle.to_tensor(np.zeros([0, 1, 1], "float64"))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("matmul", {"X": [x], "Y": [y]}, results, {})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
got, expected = out.numpy().shape, (0, 1, 1)
assert got == expected, f"got {got}, expected {expected}"
