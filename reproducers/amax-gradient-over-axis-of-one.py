# If every reduced axis has size 1, the gradient is left uninitialised. It should be the cotangent.
# reduce_amax, grad check, eager path, float64, cpu: wrong gradient of X. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestAmax::test[witness-amax-gradient-over-axis-of-one]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.array([[1.0, 2.0]]), stop_gradient=False)
out = paddle.amax(x, axis=[0])
out.backward(paddle.to_tensor(np.array([1.0, 3.0])))
expected = np.array([[1.0, 3.0]])
np.testing.assert_allclose(x.grad.numpy(), expected, rtol=1e-06, atol=1.3e-06)
