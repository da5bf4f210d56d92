# With weights, the loss has one row for each sample, so its sum is too large by the batch size.
# api.multi_margin_loss, output check, eager path, float64, cpu: Out: shape is [1, 1], expected [1].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_margin_losses.py::TestMultiMarginLoss::test[witness-multi-margin-weight-broadcasts]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1.0, 2.0]]))
label = paddle.to_tensor(np.array([1]))
weight = paddle.to_tensor(np.array([4.0, 3.0]))
out = paddle.nn.functional.multi_margin_loss(input=input, label=label, weight=weight, reduction="none")
got, expected = out.numpy().shape, (1,)
assert got == expected, f"got {got}, expected {expected}"
