# A complex NaN gives 0.
# api.sgn, output check, eager path, complex128, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_signs.py::TestSgn::test[witness-sgn-drops-complex-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([complex(np.nan, -1.3468768272743705)]))
out = paddle.sgn(x=x)
expected = np.array([complex(np.nan, np.nan)])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
