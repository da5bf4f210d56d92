# Integers are meant to be cast to complex numbers, but become float32, for which there is no
# kernel. fft takes them.
# api.hfft, output check, eager path, int32, cpu: raised RuntimeError: (NotFound) The kernel with
# key (CPU, Undefined(AnyLayout), float32) of kernel `fft_c2r` is not ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_fft_functions.py::TestHfft::test[witness-irfft-casts-integers-to-real]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1, 2], "int32"))
print(paddle.fft.hfft(x=x))
