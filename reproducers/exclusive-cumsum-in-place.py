# In place, an exclusive sum gives zeros. The in-place pass makes PIR programs do so too.
# cumsum, inplace check, eager path, float64, cpu: wrong Out. The call is in place.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_scans.py::TestCumsum::test[witness-exclusive-cumsum-in-place]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0, 2.0]))
out = paddle._C_ops.cumsum_(x, 0, False, True, False)
expected = np.array([0.0, 1.0])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=7.5e-15)
