# In a tall matrix, a diagonal below the main one is filled only as far as the leading square.
# np.eye(3, 2, -1) has two ones.
# fill_diagonal, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_set_value.py::TestFillDiagonal::test[witness-fill-diagonal-of-tall-matrix]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[-0.9], [-1.0]]))
out = paddle._C_ops.fill_diagonal(x, 2.0, -1, False)
expected = np.array([[-0.9], [2.0]])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.5e-07, atol=4.7e-08)
