# A long sum in float32 keeps a running total. With 20,000 terms, the loss has 50 times the error of
# NumPy's.
# api.cosine_embedding_loss, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_margin_losses.py::TestCosineEmbeddingLoss::test[witness-float32-sum-drifts]

import numpy as np
import paddle

input1 = paddle.to_tensor(np.resize(np.array([0.7, 1.1, 1.3], "float32"), [1, 20011]))
input2 = paddle.to_tensor(np.full([1, 20011], 0.9, "float32"))
label = paddle.to_tensor(np.array([1.0], "float32"))
out = paddle.nn.functional.cosine_embedding_loss(input1=input1, input2=input2, label=label)
expected = np.array(0.02792368, "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-05, atol=0)
