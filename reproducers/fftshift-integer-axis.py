# A shift along a single axis raises a SystemError in eager. That includes every vector.
# api.fftshift, output check, eager path, float64, cpu: raised SystemError: <built-in function roll>
# returned a result with an exception set.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_fft_functions.py::TestFftShift::test[witness-fftshift-integer-axis]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0]))
print(paddle.fft.fftshift(x=x))
