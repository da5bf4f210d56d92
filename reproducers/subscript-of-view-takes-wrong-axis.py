# If x is not contiguous, an array or a mask that follows a slice is applied to the wrong axis.
# Valid indices are refused, or the result is wrong.
# api.subscript, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument)
# Input(index[-1)] has wrong value, it is [5] [Hint: Expected index_value < ... The tensors are not
# contiguous.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestRead::test[witness-subscript-of-view-takes-wrong-axis]

import numpy as np
import paddle

def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor

def parsed(key, i=None, j=None):
    return eval(f"np.s_[{key}]", {"np": np, "i": i, "j": j})

def subscript(x, i=None, j=None, key=""):
    return x[parsed(key, i, j)]

x = view(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0]).reshape([2, 1, 6]))
i_ = view(np.array([5, 0]))
print(subscript(x=x, i=i_, key="1, :, i"))
