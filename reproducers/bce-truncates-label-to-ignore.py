# A soft label is cut to an integer before it is compared with ignore_index. With ignore_index=0,
# every label below 1 is ignored.
# sigmoid_cross_entropy_with_logits, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_elementwise_losses.py::TestSigmoidCrossEntropy::test[witness-bce-truncates-label-to-ignore]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0]))
label = paddle.to_tensor(np.array([0.5]))
out = paddle._C_ops.sigmoid_cross_entropy_with_logits(x, label, None, False, 0)
expected = np.array([0.813262])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.7e-06, atol=0)
