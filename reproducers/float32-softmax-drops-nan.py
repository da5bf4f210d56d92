# In float32, a row with NaN or infinity can come out as finite numbers.
# api.softmax, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_softmaxes.py::TestSoftmaxFunction::test[witness-float32-softmax-drops-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([
    np.inf, -np.inf, -1.0, -np.inf, 0.4, 1.0, -1.0, np.inf, -0.4, -0.4, -0.03, -2.0,
], "float32"))
out = paddle.nn.functional.softmax(x=x, axis=0)
expected = np.full([12], np.nan, "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
