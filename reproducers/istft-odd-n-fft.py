# With an odd n_fft and a real result, the frames are one point short, and the product with the
# window raises.
# api.istft, output check, eager path, complex128, cpu: raised ValueError: (InvalidArgument)
# Broadcast dimension mismatch. Operands could not be broadcast together with the ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_frames.py::TestIstft::test[witness-istft-odd-n-fft]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1+4j, 2+3j, 4+0.5j, 3+5j, 0.5+1.5j, 5+7j, 1.5+2.5j, 7+6j]).reshape([4, 2]))
print(paddle.signal.istft(x=x, n_fft=7, hop_length=3))
