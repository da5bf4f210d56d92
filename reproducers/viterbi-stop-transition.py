# transitions[i, j] scores tag j after tag i, but the last step is scored transitions[stop, tag]. It
# should be transitions[tag, stop].
# viterbi_decode, output check, eager path, float64, cpu: wrong Scores.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_decoding.py::TestViterbiDecode::test[witness-viterbi-stop-transition]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[[1.0, 2.0], [4.0, 3.0]]]))
transition = paddle.to_tensor(np.array([[0.5, 5.0], [1.5, 7.0]]))
length = paddle.to_tensor(np.array([2]))
scores = paddle.utils.flatten(paddle._C_ops.viterbi_decode(input, transition, length, True))[0]
expected = np.array([20.5])
np.testing.assert_allclose(scores.numpy(), expected, rtol=2.1e-07, atol=0)
