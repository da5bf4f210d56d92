# Without a batch axis, the result is squeezed in place, and the backward pass then raises.
# api.istft, grad check, eager path, complex128, cpu: raised RuntimeError: (PermissionDenied) Tensor
# '' used in gradient computation has been modified by an inplace ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_frames.py::TestIstft::test[witness-istft-squeezes-in-place]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1+4j, 2+3j, 4+0.5j, 3+5j, 0.5+1.5j, 5+7j, 1.5+2.5j, 7+6j, 2.5+3.5j, 6+8j]).reshape([5, 2]), stop_gradient=False)
out = paddle.signal.istft(x=x, n_fft=8)
out.backward(paddle.to_tensor(np.array([1.0, 3.0])))
print(x.grad)
