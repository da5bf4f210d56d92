# The exponential of complex128 is computed in single precision. That is at the edge of the
# tolerance, and overflows or underflows beyond 87.
# sigmoid, output check, eager path, complex128, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_activations.py::TestSigmoid::test[witness-complex128-exp-in-single-precision]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-0.5700314938486022+2.6149965503650394j]))
out = paddle.nn.functional.sigmoid(x)
expected = np.array([-0.4944160134418449+0.8310288605303636j])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=0)
