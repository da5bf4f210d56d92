# An operand that is broadcast along the axis has its norm taken before the broadcast, so the cosine
# can exceed 1.
# api.cosine_similarity, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_distances.py::TestCosineSimilarity::test[witness-cosine-similarity-norm-before-broadcast]

import numpy as np
import paddle

x1 = paddle.to_tensor(np.array([[1.0, 2.0]]))
x2 = paddle.to_tensor(np.array([[4.0]]))
out = paddle.nn.functional.cosine_similarity(x1=x1, x2=x2, axis=1)
expected = np.array([0.948683])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.7e-06, atol=0)
