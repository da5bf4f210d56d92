# The argument dtype is ignored, and the result has the default dtype.
# api.fftfreq, output check, eager path, float64, cpu: Out: dtype is float32, expected float64.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_fft_functions.py::TestFftfreq::test[witness-fftfreq-ignores-dtype]

import numpy as np
import paddle

out = paddle.fft.fftfreq(dtype=paddle.float64, n=8)
got, expected = out.numpy().dtype, "float64"
assert got == expected, f"got {got}, expected {expected}"
