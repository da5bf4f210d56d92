# Nothing compares the sizes, strides and offset in the attributes with the tensors, or the indices
# with the axes. The kernel then goes beyond the memory.
# index_elementwise_get, refusal check, eager path, float64, cpu: it returns a result of shape [3,
# 5, 6], and should raise an error. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_index_elementwise.py::TestIndexElementwiseGet::test[witness-index-elementwise-trusts-its-caller]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.array([1.0]))
    index0 = paddle.to_tensor(np.array([5]))
    print(paddle._C_ops.index_elementwise_get(x, [index0], [3, 5, 6], [0, 6, 1], [2, -1, 1], [240], 0, True, False))
