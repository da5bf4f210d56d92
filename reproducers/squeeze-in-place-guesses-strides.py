# On a view that is not contiguous, squeeze_ drops a stride that equals the one before it, even if
# that axis stays. The result then reads other memory.
# squeeze2, inplace check, eager path, float64, cpu: wrong Out. The tensors are not contiguous. The
# call is in place. What it writes is read through another view of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_reshape.py::TestSqueeze::test[witness-squeeze-takes-unknown-size-for-one]

import numpy as np
import paddle

def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor

paddle.seed(1659280450)
x = view(np.array([[[1.0], [2.0]]]))
another_view = paddle.transpose(x, list(range(x.ndim)))
memory = another_view.numpy().tobytes()
out = paddle.utils.flatten(paddle._C_ops.squeeze_(x, [1]))[0]
is_written = another_view.numpy().tobytes() != memory
if is_written or not out._is_shared_buffer_with(another_view):
    out = another_view
expected = np.array([[[1.0], [2.0]]])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.6e-07, atol=4.2e-08)
