# An infinite loss becomes finite, since clip without an upper bound takes the largest number for
# one. Paddle 2 takes that of float32 even in float64.
# api.multi_margin_loss, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_margin_losses.py::TestMultiMarginLoss::test[witness-clip-caps-infinity]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([-0.2, 0.8, np.inf, 0.2, -2.0, -1.0, -np.inf, -0.4, -np.inf, -0.4]).reshape([1, 10]))
label = paddle.to_tensor(np.array([9]))
out = paddle.nn.functional.multi_margin_loss(input=input, label=label)
expected = np.array(np.inf)
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
