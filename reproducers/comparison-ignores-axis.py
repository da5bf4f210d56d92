# The legacy operators check the shapes as if axis were -1, so a Y that is lined up with another
# axis is refused.
# equal, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) Broadcast
# dimension mismatch. Operands could not be broadcast together with the ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/logic/test_comparisons.py::TestEqualAtAnAxis::test[witness-comparison-ignores-axis]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.0, 5.0, 2.0, 7.0, 2.0, 6.0, 4.0, 8.0]).reshape([2, 3, 2]))
y = paddle.to_tensor(np.array([4.0, 1.0, 2.0]))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("equal", {"X": [x], "Y": [y]}, results, {"axis": 1})
results = paddle.utils.flatten(list(results.values()))
