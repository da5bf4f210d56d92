# If stop_axis is not the last axis, flatten_ gives wrong elements, from beyond the memory of its
# input.
# flatten_contiguous_range, inplace check, eager path, float64, cpu: wrong Out. The call is in
# place. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_reshape.py::TestFlatten::test[witness-flatten-in-place-before-last-axis]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.array([[[1.0], [2.0]]]))
out = paddle.Tensor.flatten_(x, stop_axis=1)
expected = np.array([[1.0], [2.0]])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.6e-07, atol=4.2e-08)
