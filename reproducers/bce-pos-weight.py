# pos_weight scales only the term log(1 + exp(-|x|)), so the loss of a negative logit is wrong.
# api.binary_cross_entropy_with_logits, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_elementwise_losses.py::TestBceWithLogits::test[witness-bce-pos-weight]

import numpy as np
import paddle

logit = paddle.to_tensor(np.array([[-1.0]]))
label = paddle.to_tensor(np.array([[0.25]]))
pos_weight = paddle.to_tensor(np.array([3.0]))
out = paddle.nn.functional.binary_cross_entropy_with_logits(logit=logit, label=label, pos_weight=pos_weight)
expected = np.array(1.21989)
np.testing.assert_allclose(out.numpy(), expected, rtol=9.8e-06, atol=0)
