# The kernel does not count a negative axis from the end, and writes to wrong places or out of
# bounds. paddle.put_along_axis hides this.
# put_along_axis, output check, eager path, float64, cpu: wrong Result. It shows only in some runs,
# so a run that passes proves nothing.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestPutAlongAxis::test[witness-put-along-axis-negative-axis]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

input = paddle.to_tensor(np.array([[1.0]]))
index = paddle.to_tensor(np.array([[0]], "int32"))
value = paddle.to_tensor(np.array([[4.0]]))
result = paddle._C_ops.put_along_axis(input, index, value, -2, "add", True)
expected = np.array([[5.0]])
np.testing.assert_allclose(result.numpy(), expected, rtol=1.6e-07, atol=0)
