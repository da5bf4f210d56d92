# A maximum or a minimum drops a NaN in some places, and returns it in others.
# api.cosine_similarity, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_distances.py::TestCosineSimilarity::test[witness-maximum-drops-nan]

import numpy as np
import paddle

x1 = paddle.to_tensor(np.array([[-1.0]]))
x2 = paddle.to_tensor(np.array([[-np.inf]]))
out = paddle.nn.functional.cosine_similarity(x1=x1, x2=x2, axis=1)
expected = np.array([np.nan])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
