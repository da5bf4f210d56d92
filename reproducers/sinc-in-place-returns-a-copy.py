# sinc_ returns a new tensor, not the one that it was given.
# api.sinc, inplace check, eager path, float64, cpu: the result does not share the storage of x. The
# call is in place.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_trigonometry.py::TestSinc::test[witness-sinc-in-place-returns-a-copy]

import numpy as np
import paddle

x = paddle.to_tensor(np.array(1.0))
results = paddle.utils.flatten(paddle.sinc_(x=x))
out = results[0]
got, expected = results[0]._is_shared_buffer_with(x), True
assert got == expected, f"got {got}, expected {expected}"
