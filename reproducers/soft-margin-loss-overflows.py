# It computes log(1 + exp(-label * input)) as written. So the loss of [100] against [-1] is infinite
# in float32, with a gradient of NaN, and a tiny loss is rounded to 0.
# api.soft_margin_loss, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_margin_losses.py::TestSoftMarginLoss::test[witness-soft-margin-loss-overflows]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([100.0], "float32"))
label = paddle.to_tensor(np.array([-1.0], "float32"))
out = paddle.nn.functional.soft_margin_loss(input=input, label=label)
expected = np.array(100.0, "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=1.3e-05, atol=0)
