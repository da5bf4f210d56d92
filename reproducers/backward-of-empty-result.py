# The backward pass of an empty result raises an internal error.
# api.diff, grad check, eager path, float64, cpu: raised SystemError: (Fatal) Unable to fill empty
# grad inputs due to empty GradSlotMeta.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_differences.py::TestDiff::test[witness-backward-of-empty-result]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0]]), stop_gradient=False)
out = paddle.diff(x=x, axis=1)
out.backward(paddle.to_tensor(np.zeros([1, 0], "float64")))
print(x.grad)
