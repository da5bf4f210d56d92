# The step raises if an optional state that it does not use, such as the master copy, is a view. It
# copies a result back that it has never written.
# sgd, output check, eager path, float32, cpu: raised ValueError: (InvalidArgument) Input shape()
# must be equal with out shape(2). [Hint: Expected input.dims() == ... The tensors are not
# contiguous.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_sgd.py::TestSgd::test[witness-step-copies-back-unused-state]

import numpy as np
import paddle

def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor

param = view(np.array([1.0, 2.0], "float32"))
grad = view(np.array([4.0, 3.0], "float32"))
learning_rate = paddle.to_tensor(np.array([0.1], "float32"))
master_param = view(np.array([0.5, 5.0], "float32"))
print(paddle._C_ops.sgd_(param, learning_rate, grad, master_param, False))
