# Kernels are registered for float64 and for integers, but each reads the scores as float32, and
# raises an internal error.
# beam_search, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) The type
# of data we are trying to retrieve (float32) does not match the type of ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_decoding.py::TestBeamSearch::test[witness-beam-search-reads-float32]

import numpy as np
import paddle

pre_ids = paddle.to_tensor(np.array([[1], [2], [3], [4], [5]]))
pre_scores = paddle.to_tensor(np.array([[1.0]]))
scores = paddle.to_tensor(np.array([[2.8], [2.2], [2.9], [6.7], [5.4]]))
scores.get_tensor().set_recursive_sequence_lengths([[2, 3], [1, 1, 1, 1, 1]])
print(paddle._C_ops.beam_search(pre_ids, pre_scores, None, scores, 0, 2, 0, True))
