# The sum over an empty input is NaN, and not 0.
# kldiv_loss, output check, eager path, float64, cpu: wrong Loss.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_elementwise_losses.py::TestKlDivLoss::test[witness-kl-div-sum-of-nothing]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0], "float64"))
target = paddle.to_tensor(np.zeros([0], "float64"))
loss = paddle._C_ops.kldiv_loss(x, target, "sum", False)
expected = np.array(0.0)
np.testing.assert_allclose(loss.numpy(), expected, rtol=0, atol=0)
