# An input that is not contiguous is read as if it were.
# check_finite_and_unscale, output check, eager path, float64, cpu: the checker raised
# AssertionError: Not equal to tolerance rtol=8.88178e-16, atol=2.22507e-308 Mismatched elements: 1
# ... The tensors are not contiguous.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_loss_scaling.py::TestCheckFiniteAndUnscale::test[witness-view-read-as-contiguous]

import numpy as np
import paddle

def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor

x0 = view(np.array([1.0, 2.0]))
scale = paddle.to_tensor(np.array([48.0]))
results = paddle.utils.flatten(paddle._C_ops.check_finite_and_unscale_([x0], scale))
out0, found_infinite = results[0], results[1]
rejected = {
    "Out0": np.array([0.020833333333333332, 1.6041666666666665]),
    "FoundInfinite": np.array([False]),
}
got, expected = {"Out0": out0.numpy(), "FoundInfinite": found_infinite.numpy()}, "others, since the checker raised AssertionError: Not equal to tolerance rtol=8.88178e-16, atol=2.22507e-308 Mismatched elements: 1 / 2 (50%) Mismatch at index: [1]: 1.6041666666666665 (ACTUAL), 0.041666666666666664 (DESIRED) Max absolute difference among violations: 1.5625 Max relative difference among violations: 37.5 ACTUAL: array([0.020833, 1.604167]) DESIRED: array([0.020833, 0.041667]) (test_loss_scaling.py:35)"
assert not all(np.array_equal(got[n], rejected[n], equal_nan=True) for n in got), f"got {got}, expected {expected}"
