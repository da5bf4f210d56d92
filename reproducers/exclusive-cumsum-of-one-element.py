# The exclusive sum of a tensor of one element is that element. It should be 0.
# cumsum, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_scans.py::TestCumsum::test[witness-exclusive-cumsum-of-one-element]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0]))
out = paddle.cumsum(x, axis=-1)
expected = np.array([0.0])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
