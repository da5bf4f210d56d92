# A padding_idx below -rows is accepted, because the range is checked only after rows has been
# added.
# api.embedding, refusal check, eager path, float64, cpu: it returns a result of shape [2, 3, 1],
# and should raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_embedding.py::TestFunctionalEmbedding::test[witness-embedding-padding-index-below-range]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.array([[3, 0, 3], [11, 5, 3]]))
    weight = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0]).reshape([12, 1]))
    print(paddle.nn.functional.embedding(x=x, weight=weight, padding_idx=-13))
