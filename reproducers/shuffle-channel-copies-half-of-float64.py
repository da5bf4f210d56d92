# It copies four bytes for each element, so in float64 half of each channel is never written.
# shuffle_channel, output check, eager path, float64, cpu: wrong Out. It shows only in some runs, so
# a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_shuffles.py::TestShuffleChannel::test[witness-shuffle-channel-copies-half-of-float64]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.array([[[[-1.0]]]]))
out = paddle._C_ops.shuffle_channel(x, 1)
expected = np.array([[[[-1.0]]]])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=0)
