# When axis1 comes after axis2, the offset has the opposite sign to that of NumPy and of Paddle 3.
# trace, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matrix_functions.py::TestTrace::test[witness-trace-offset-with-reversed-axes]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1.0], [2.0]]))
out = paddle.trace(input, offset=1, axis1=1, axis2=0)
expected = np.array(2.0)
np.testing.assert_allclose(out.numpy(), expected, rtol=1.1e-07, atol=0)
