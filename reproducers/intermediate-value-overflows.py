# The result fits the dtype, but a square, a sum or a product on the way to it overflows.
# stft, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_frames.py::TestStft::test[witness-intermediate-value-overflows]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[3e+38, 0.0]], "float32"))
window = paddle.to_tensor(np.array([1.5, 1.0], "float32"))
out = paddle._C_ops.stft(x, window, 2, 3, True, True)
expected = np.array([complex(3.1819805e+38, 0.0), complex(3.1819805e+38, 0.0)], "complex64").reshape([1, 2, 1])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.1e-05, atol=0)
