# It subtracts its arguments, and two equal infinities give NaN.
# api.logaddexp, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_binary_functions.py::TestLogAddExp::test[witness-logaddexp-of-infinities]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([0.4, np.inf, 0.03, -1.0, 0.4, -0.3, -700.0, np.inf]).reshape([1, 2, 2, 2]))
y = paddle.to_tensor(np.array([
    -1.0, -2.0, 0.2, -0.5, -1.0, -1.0, -0.8, -0.01, -2.0, -1.0, 3.0, 0.2, 0.4, 0.9, 1.0,
    np.inf, -2.0, 1.0, -0.8, 0.8, -2.0, -0.7, -0.3, -0.2, -0.4, -0.8, 1.0, -0.3, -0.2, 0.8,
    0.2, -0.5,
]).reshape([2, 2, 1, 2, 2, 2]))
out = paddle.logaddexp(x=x, y=y)
expected = np.array([
    0.620417, np.inf, 0.811755, -0.025923, 0.620417, 0.103186, -0.8, np.inf, 0.486836,
    np.inf, 3.05003, 0.463282, 1.09315, 1.16328, 1.0, np.inf, 0.486836, np.inf, 0.391896,
    0.952978, 0.486836, 0.213015, -0.3, np.inf, 0.771101, np.inf, 1.32142, 0.103186,
    0.837488, 1.08734, 0.2, np.inf,
]).reshape([2, 2, 1, 2, 2, 2])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.7e-06, atol=0)
