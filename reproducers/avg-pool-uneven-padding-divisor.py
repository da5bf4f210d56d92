# With exclusive=False the padding should count in the divisor, but that at the end counts only as
# far as there is padding at the start.
# pool3d, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling.py::TestMeanPool3d::test[witness-avg-pool-uneven-padding-divisor]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[[1.0]]]]]))
out = paddle._C_ops.pool3d(x, [2, 3, 2], [1, 1, 1], [0, 0, 0], False, False, "NCDHW", "avg", False, False, "SAME")
expected = np.array([[[[[0.0833333]]]]])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.8e-06, atol=0)
