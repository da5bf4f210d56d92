# relu turns NaN into 0, which hides it. So do the losses and fused operators that use it.
# api.hinge_embedding_loss, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_margin_losses.py::TestHingeEmbeddingLoss::test[witness-relu-drops-nan]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([np.nan, 1.0]))
label = paddle.to_tensor(np.array([-1.0, 1.0]))
out = paddle.nn.functional.hinge_embedding_loss(input=input, label=label)
expected = np.array(np.nan)
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
