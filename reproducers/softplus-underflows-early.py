# Below about -37 in float64 and -17 in float32, the result is 0, although the dtype can hold it.
# softplus, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_activations.py::TestSoftplus::test[witness-softplus-underflows-early]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-100.0]))
out = paddle.nn.functional.softplus(x, beta=1.0, threshold=20.0)
expected = np.array([3.72008e-44])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.8e-06, atol=0)
