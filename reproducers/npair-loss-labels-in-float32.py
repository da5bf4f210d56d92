# It makes its soft labels float32, so float64 inputs, which are documented, raise an internal
# error.
# api.npair_loss, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) The
# type of data we are trying to retrieve (float64) does not match the type of ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_margin_losses.py::TestNpairLoss::test[witness-npair-loss-labels-in-float32]

import numpy as np
import paddle

anchor = paddle.to_tensor(np.array([[1.0]]))
positive = paddle.to_tensor(np.array([[2.0]]))
labels = paddle.to_tensor(np.array([2]))
print(paddle.nn.functional.npair_loss(anchor=anchor, positive=positive, labels=labels))
