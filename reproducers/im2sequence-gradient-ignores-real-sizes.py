# The backward pass ignores the real sizes in Y, expects the patches of whole images, and raises an
# internal error.
# im2sequence, grad check, eager path, float32, cpu: raised RuntimeError: (PreconditionNotMet)
# Tensor's dimension is out of bound.Tensor's dimension must be equal or ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_sequence_products.py::TestIm2Sequence::test[witness-im2sequence-gradient-ignores-real-sizes]

import numpy as np
import paddle

x = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5], "float32"), [2, 1, 5, 6]), stop_gradient=False)
y = paddle.to_tensor(np.array([[9.0, 12.0], [6.0, 5.0]], "float32"), stop_gradient=False)
out = paddle._C_ops.im2sequence(x, y, [2, 3], [1, 1], [0, 0, 0, 0], [2, 2])
out_cotangent = paddle.to_tensor(np.resize(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0], "float32"), [18, 6]))
out_cotangent.get_tensor().set_recursive_sequence_lengths([[16, 2]])
out.backward(out_cotangent)
print(x.grad)
