# Paddle 3 silently ignores head_number. Paddle 2 obeys it, but declares the shape of one head.
# matmul, output check, eager path, float32, cpu: Out: shape is [1, 1, 1], expected [1, 1, 2].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestLegacyMatmulWithHeads::test[witness-legacy-matmul-ignores-heads]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[1.0, 2.0]]], "float32"))
y = paddle.to_tensor(np.array([[[4.0], [3.0]]], "float32"))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("matmul", {"X": [x], "Y": [y]}, results, {"head_number": 2})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
got, expected = out.numpy().shape, (1, 1, 2)
assert got == expected, f"got {got}, expected {expected}"
