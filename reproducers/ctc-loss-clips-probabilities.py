# A probability is raised to the smallest normal number, so one frame adds at most 87.3 to the loss
# in float32, and 708.4 in float64.
# warpctc, output check, eager path, float64, cpu: wrong Loss.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_alignment_losses.py::TestWarpCtc::test[witness-ctc-loss-clips-probabilities]

import numpy as np
import paddle

logits = paddle.to_tensor(np.array([[[800.0, 0.0]]]))
label = paddle.to_tensor(np.array([[1]], "int32"))
logits_length = paddle.to_tensor(np.array([1]))
label_length = paddle.to_tensor(np.array([1]))
loss = paddle._C_ops.warpctc(logits, label, logits_length, label_length, 0, False)
expected = np.array([[800.0]])
np.testing.assert_allclose(loss.numpy(), expected, rtol=1.1e-07, atol=0)
