# It takes log(1 + exp(x)), which loses its digits for a very negative x, and is 0 below -37 in
# float64.
# mish, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_activations.py::TestMish::test[witness-mish-of-very-negative-input]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-50.0]))
out = paddle.nn.functional.mish(x)
expected = np.array([-9.64375e-21])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.8e-06, atol=0)
