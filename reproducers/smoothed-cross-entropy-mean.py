# With label smoothing, no label is ignored, and a label of -100 raises. If ignore_index is not
# negative, the mean is also divided by the number of classes.
# api.cross_entropy, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_cross_entropy.py::TestCrossEntropyApi::test[witness-smoothed-cross-entropy-mean]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1.0, 2.0]]))
label = paddle.to_tensor(np.array([1]))
out = paddle.nn.functional.cross_entropy(input=input, label=label, ignore_index=7, label_smoothing=0.25)
expected = np.array(0.438262)
np.testing.assert_allclose(out.numpy(), expected, rtol=9.7e-06, atol=0)
