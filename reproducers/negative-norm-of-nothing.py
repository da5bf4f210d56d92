# With a negative order, the norm of no elements is 0. It is the power of an empty sum, which is
# infinite.
# api.vector_norm, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_norms.py::TestVectorNorm::test[witness-negative-norm-of-nothing]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0], "float64"))
out = paddle.linalg.vector_norm(x=x, p=-1.0)
expected = np.array(np.inf)
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
