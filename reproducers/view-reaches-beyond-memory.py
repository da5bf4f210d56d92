# The sizes, strides and offset of a view are not compared with the memory that it shows.
# as_strided, refusal check, eager path, float64, cpu: it returns a result of shape [12, 10], and
# should raise an error. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_views.py::TestAsStrided::test[witness-view-reaches-beyond-memory]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

with np.testing.assert_raises(Exception):
    input = paddle.to_tensor(np.array([1.0]))
    print(paddle._C_ops.as_strided(input, [12, 10], [1, 12], 0))
