# It takes the mean of the squares. Its documentation and the lrn operator take their sum.
# api.local_response_norm, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_local_and_spectral_norm.py::TestLocalResponseNorm::test[witness-local-response-norm-takes-the-mean]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[1.0]]]]))
out = paddle.nn.functional.local_response_norm(x=x, size=3, k=1.0, alpha=0.5, beta=0.5)
expected = np.array([[[[0.816497]]]])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.8e-06, atol=0)
