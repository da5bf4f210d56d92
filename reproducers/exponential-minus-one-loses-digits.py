# It computes exp(x) - 1, which loses its digits near zero. In float32, elu(-1e-6) is -1.013e-6. The
# complex expm1(1e-17) is 0.
# elu, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_rectifiers.py::TestElu::test[witness-exponential-minus-one-loses-digits]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-1e-06], "float32"))
out = paddle.nn.functional.elu(x, alpha=1.5)
expected = np.array([-1.4999993e-06], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=1.3e-05, atol=0)
