# The legacy operator takes labels in int32, and its gradient kernel only those in int64.
# cross_entropy, grad check, eager path, float64, cpu: raised ValueError: (InvalidArgument) The type
# of data we are trying to retrieve (int64) does not match the type of ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_cross_entropy.py::TestCrossEntropy::test[witness-cross-entropy-gradient-with-int32-label]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[0.5]]), stop_gradient=False)
label = paddle.to_tensor(np.array([[0]], "int32"))
results = {"Y": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("cross_entropy", {"X": [x], "Label": [label]}, results, {})
results = paddle.utils.flatten(list(results.values()))
y = results[0]
y.backward(paddle.to_tensor(np.array([[1.0]])))
print(x.grad)
