# If several of five or six axes are reduced, but not all, the gradient is left uninitialised.
# reduce_amax, grad check, eager path, float64, cpu: wrong gradient of X. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestAmax::test[witness-extreme-gradient-at-five-axes]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0]).reshape([1, 1, 2, 2, 2]), stop_gradient=False)
out = paddle.amax(x, axis=[-2, -3])
out.backward(paddle.to_tensor(np.array([[[1.0, 3.0]]])))
expected = np.array([0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 3.0]).reshape([1, 1, 2, 2, 2])
np.testing.assert_allclose(x.grad.numpy(), expected, rtol=1e-06, atol=5.9e-07)
