# A NaN in the first place is counted twice. If no two neighbours are equal, the kernel then writes
# beyond its buffer.
# unique_consecutive, output check, eager path, float64, cpu: Out: shape is [3], expected [2]. It
# shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_counting.py::TestUniqueConsecutive::test[witness-unique-consecutive-repeats-leading-nan]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.array([np.nan, 1.0, 1.0, 1.0]))
out = paddle.utils.flatten(paddle._C_ops.unique_consecutive(x, False, False, [], paddle.int32))[0]
got, expected = out.numpy().shape, (2,)
assert got == expected, f"got {got}, expected {expected}"
