# It adds 1 before it takes the logarithm, so the tiny result of a large input becomes 0.
# logsigmoid, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_activations.py::TestLogSigmoid::test[witness-log-sigmoid-loses-small-result]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([100.0]))
out = paddle.nn.functional.log_sigmoid(x)
expected = np.array([-3.72008e-44])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.8e-06, atol=0)
