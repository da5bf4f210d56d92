# Only one factor of the product is centred. The terms then cancel, and float32 loses digits if the
# mean is not zero.
# api.corrcoef, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_covariance.py::TestCorrcoef::test[witness-cov-centres-one-factor]

import numpy as np
import paddle

x = paddle.to_tensor(np.resize(np.array([
    1.1494939, 1.42523, 0.5646988, 1.403428, 0.7402146, 1.1307062, 1.3768957, 1.4999951,
    0.50004125,
], "float32"), [2, 20011]))
out = paddle.linalg.corrcoef(x=x)
expected = np.array([[1.0, -0.10286399], [-0.10286399, 1.0]], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=1.3e-05, atol=1.7e-06)
