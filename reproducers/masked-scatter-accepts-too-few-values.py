# The check of the number of values is off by one. With one too few, it reads past their end.
# api.masked_scatter, refusal check, eager path, float64, cpu: it returns a result of shape [3, 2],
# and should raise an error. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_masks.py::TestMaskedScatter::test[witness-masked-scatter-accepts-too-few-values]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.array([[1.0, 2.0], [4.0, 3.0], [0.5, 5.0]]))
    mask = paddle.to_tensor(np.array([False, True]))
    value = paddle.to_tensor(np.array([4.0, 3.0]))
    print(paddle.masked_scatter(x=x, mask=mask, value=value))
