# For an input without axes, the result should be a matrix, and has one axis.
# flatten2, output check, eager path, float64, cpu: Out: shape is [1], expected [1, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_reshape.py::TestFlatten2::test[witness-flatten-of-0-d]

import numpy as np
import paddle

x = paddle.to_tensor(np.array(1.0))
results = {
    "Out": [paddle.base.framework._create_tensor()],
    "XShape": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("flatten2", {"X": [x]}, results, {"axis": 0})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
got, expected = out.numpy().shape, (1, 1)
assert got == expected, f"got {got}, expected {expected}"
