# With onesided=False, the operator raises an internal error about dtypes.
# stft, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) The type of
# data we are trying to retrieve (complex128) does not match the type ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_frames.py::TestStft::test[witness-legacy-stft-two-sided]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0]]))
window = paddle.to_tensor(np.array([2.0]))
print(paddle._C_ops.stft(x, window, 1, 3, False, False))
