# If the batch is empty or all its labels are ignored, the mean is 0. That of paddle.mean and of the
# other losses is NaN.
# api.nll_loss, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_cross_entropy.py::TestNllLossFunction::test[witness-nll-loss-mean-of-nothing]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1.0]]))
label = paddle.to_tensor(np.array([1]))
out = paddle.nn.functional.nll_loss(input=input, label=label, ignore_index=1)
expected = np.array(np.nan)
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
