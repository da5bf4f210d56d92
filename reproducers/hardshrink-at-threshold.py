# An element exactly at the threshold is kept. The documentation, and Paddle 2.6, give 0.
# hard_shrink, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_rectifiers.py::TestHardShrink::test[witness-hardshrink-at-threshold]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-1.0]))
out = paddle.nn.functional.hardshrink(x, threshold=1.0)
expected = np.array([0.0])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
