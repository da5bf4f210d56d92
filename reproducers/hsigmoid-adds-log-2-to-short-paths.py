# If the number of classes is no power of 2, a class with a shorter path gets log 2 added to its
# loss.
# hierarchical_sigmoid, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_many_classes.py::TestHsigmoidLoss::test[witness-hsigmoid-adds-log-2-to-short-paths]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0], [3.0]]))
w = paddle.to_tensor(np.array([[1.5], [6.0]]))
label = paddle.to_tensor(np.array([[2], [0]]))
out = paddle.nn.functional.hsigmoid_loss(x, label, 3, w)
expected = np.array([[1.70389], [0.0110477]])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.7e-06, atol=0)
