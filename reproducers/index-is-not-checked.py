# An index, a label or a length out of range is not refused, and the kernel goes beyond the memory
# of a tensor.
# api.index_fill, refusal check, eager path, float64, cpu: it returns a result of shape [1, 1], and
# should raise an error. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestIndexFill::test[witness-index-is-not-checked]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.array([[1.0]]))
    index = paddle.to_tensor(np.array([-4]))
    print(paddle.index_fill(x=x, index=index, axis=1, value=-1.0))
