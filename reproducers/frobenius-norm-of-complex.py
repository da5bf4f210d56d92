# For complex numbers, it sums the squares and not the squared moduli.
# frobenius_norm, output check, eager path, complex128, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_norms.py::TestFrobeniusNorm::test[witness-frobenius-norm-of-complex]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1+4j]]))
out = paddle._C_ops.frobenius_norm(x, [0, 1], False, False)
expected = np.array(complex(4.12311, 0.0))
np.testing.assert_allclose(out.numpy(), expected, rtol=9.8e-06, atol=0)
