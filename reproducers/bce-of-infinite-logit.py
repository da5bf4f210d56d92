# An infinite logit gives NaN, though the loss has a limit there.
# api.multi_label_soft_margin_loss, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_margin_losses.py::TestMultiLabelSoftMarginLoss::test[witness-bce-of-infinite-logit]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[-np.inf, 1.0]]))
label = paddle.to_tensor(np.array([[0.0, 1.0]]))
out = paddle.nn.functional.multi_label_soft_margin_loss(input=input, label=label)
expected = np.array(0.156631)
np.testing.assert_allclose(out.numpy(), expected, rtol=9.7e-06, atol=0)
