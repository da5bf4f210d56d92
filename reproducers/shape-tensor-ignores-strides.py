# A shape that is given as a non-contiguous tensor is read as if it were contiguous, so the result
# has other sizes.
# api.full, output check, eager path, float64, cpu: Out: shape is [2, 77], expected [2, 3]. The
# tensors are not contiguous.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_full.py::TestPublicFullOfTensors::test[witness-shape-tensor-ignores-strides]

import numpy as np
import paddle

def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor

shape = view(np.array([2, 3]))
fill_value = paddle.to_tensor(np.array(1.0))
out = paddle.full(shape=shape, fill_value=fill_value, dtype=paddle.float64)
got, expected = out.numpy().shape, (2, 3)
assert got == expected, f"got {got}, expected {expected}"
