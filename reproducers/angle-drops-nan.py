# A real NaN gives 0, which hides it. NumPy and 3.3.1 give NaN.
# angle, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/complex/test_complex_parts.py::TestAngle::test[witness-angle-drops-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([np.nan]))
out = paddle.angle(x)
expected = np.array([np.nan])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
