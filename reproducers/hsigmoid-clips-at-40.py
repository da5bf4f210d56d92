# Each logit is cut off at 40, and so is its share of the loss. The documentation has no such limit.
# hierarchical_sigmoid, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_many_classes.py::TestHsigmoidLoss::test[witness-hsigmoid-clips-at-40]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0]]))
w = paddle.to_tensor(np.array([[-100.0]]))
label = paddle.to_tensor(np.array([[1]]))
out = paddle.nn.functional.hsigmoid_loss(x, label, 2, w)
expected = np.array([[100.0]])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.1e-07, atol=0)
