# With an empty input, the gradient of the QR factorisation raises an internal error.
# qr, grad check, eager path, float64, cpu: raised RuntimeError: (PreconditionNotMet) Tensor holds
# no memory. Call Tensor::mutable_data firstly. [Hint: holder_ ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_factorisations.py::TestQr::test[witness-qr-gradient-of-empty-input]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0, 1, 1], "float64"), stop_gradient=False)
results = paddle.utils.flatten(paddle.linalg.qr(x))
q, r = results[0], results[1]
paddle.autograd.backward([q, r], [paddle.to_tensor(np.zeros([0, 1, 1], "float64")), paddle.to_tensor(np.zeros([0, 1, 1], "float64"))])
print(x.grad)
