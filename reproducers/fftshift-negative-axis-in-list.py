# A list of axes that holds -1 raises an internal error. NumPy takes it.
# api.fftshift, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) When
# dims.size() != 0, dims.size() should be equal to shifts.size(). But ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_fft_functions.py::TestFftShift::test[witness-fftshift-negative-axis-in-list]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0]]))
print(paddle.fft.fftshift(x=x, axes=[-1]))
