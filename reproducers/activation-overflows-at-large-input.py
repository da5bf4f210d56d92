# For a very large input, a product or an exponential overflows before the factor that would bring
# it back is applied.
# gelu, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_activations.py::TestGelu::test[witness-activation-overflows-at-large-input]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([2e+38], "float32"))
out = paddle.nn.functional.gelu(x)
expected = np.array([2e+38], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=1.1e-05, atol=0)
