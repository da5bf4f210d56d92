# An element more than 64 below the largest, -inf too, is raised to that bound. So log_softmax([0,
# -100]) is [0, -64], and a cross-entropy is at most 64.
# api.cross_entropy, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_cross_entropy.py::TestCrossEntropyApiWithSoftLabels::test[witness-log-softmax-clipped-at-64]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1307.6913013203707, -894.3388103108688]]))
label = paddle.to_tensor(np.array([[0.9975273768433653, 0.0024726231566347748]]))
out = paddle.nn.functional.cross_entropy(input=input, label=label, soft_label=True)
expected = np.array(5.44479)
np.testing.assert_allclose(out.numpy(), expected, rtol=9.7e-06, atol=0)
