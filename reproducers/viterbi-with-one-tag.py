# With a single tag it raises an internal error about a slice. The only path is all zeros.
# viterbi_decode, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) The
# start row index must be equal or less than the end row index.But received ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_decoding.py::TestViterbiDecode::test[witness-viterbi-with-one-tag]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[[1.0]]]))
transition = paddle.to_tensor(np.array([[2.0]]))
length = paddle.to_tensor(np.array([1]))
print(paddle._C_ops.viterbi_decode(input, transition, length, False))
