# For a view that starts inside its storage, narrow counts from the storage's start, and returns
# other elements. Its backward pass can corrupt the memory.
# api.narrow, output check, eager path, float64, cpu: wrong Out. The tensors are not contiguous.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_slices.py::TestNarrow::test[witness-narrow-ignores-offset-of-view]

import numpy as np
import paddle

def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor

input = view(np.array([[1.0, 2.0]]))
out = paddle.narrow(input=input, dim=1, start=1, length=1)
expected = np.array([[2.0]])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=0)
