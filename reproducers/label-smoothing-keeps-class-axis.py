# With label_smoothing and no reduction, the result has an extra axis of 1. It should have the shape
# of the labels.
# api.cross_entropy, output check, eager path, float64, cpu: Out: shape is [1, 1], expected [1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_cross_entropy.py::TestCrossEntropyApi::test[witness-label-smoothing-keeps-class-axis]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1.0]]))
label = paddle.to_tensor(np.array([0]))
out = paddle.nn.functional.cross_entropy(input=input, label=label, label_smoothing=0.25, reduction="none")
got, expected = out.numpy().shape, (1,)
assert got == expected, f"got {got}, expected {expected}"
