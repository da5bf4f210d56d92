# It compares the label's score with itself too, and subtracts that term later. So an infinite score
# gives NaN, and a huge one a negative loss.
# api.multi_margin_loss, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_margin_losses.py::TestMultiMarginLoss::test[witness-multi-margin-counts-own-class]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1e+10, 0.0]], "float32"))
label = paddle.to_tensor(np.array([0]))
out = paddle.nn.functional.multi_margin_loss(input=input, label=label)
expected = np.array(0.0, "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
