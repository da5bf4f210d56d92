# For inputs without axes, the result has one axis.
# api.hinge_embedding_loss, output check, eager path, float64, cpu: Out: shape is [1], expected [].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_margin_losses.py::TestHingeEmbeddingLoss::test[witness-0-d-result-gains-an-axis]

import numpy as np
import paddle

input = paddle.to_tensor(np.array(1.0))
label = paddle.to_tensor(np.array(1.0))
out = paddle.nn.functional.hinge_embedding_loss(input=input, label=label, reduction="none")
got, expected = out.numpy().shape, ()
assert got == expected, f"got {got}, expected {expected}"
