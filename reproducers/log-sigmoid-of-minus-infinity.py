# -inf gives NaN, where log(sigmoid(x)) is -inf.
# logsigmoid, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_activations.py::TestLogSigmoid::test[witness-log-sigmoid-of-minus-infinity]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-np.inf]))
out = paddle.nn.functional.log_sigmoid(x)
expected = np.array([-np.inf])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
