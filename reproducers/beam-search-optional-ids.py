# The kernel reads the optional input ids even if it is absent. The eager function crashes there
# whether it is given or not.
# beam_search, output check, eager path, float32, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_decoding.py::TestBeamSearch::test[witness-beam-search-optional-ids]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
pre_ids = paddle.to_tensor(np.array([[1], [2], [3], [4], [5]]))
pre_scores = paddle.to_tensor(np.array([1.5992709, 0.7383311, 2.3961642, 1.0933169, 3.4750884], "float32").reshape([5, 1]))
ids = paddle.to_tensor(np.array([8, 7, 8, 6, 6, 9, 6, 7, 9, 7, 6, 7, 9, 8, 7]).reshape([5, 3]))
ids.get_tensor().set_recursive_sequence_lengths([[2, 3], [1, 1, 1, 1, 1]])
scores = paddle.to_tensor(np.array([
    8.346765, 5.34316, 2.1189241, 3.9372594, 5.280405, 3.4505947, 3.4809234, 7.2036123,
    7.976184, 6.2333064, 5.016479, 6.1650214, 6.618922, 7.726878, 6.728007,
], "float32").reshape([5, 3]))
scores.get_tensor().set_recursive_sequence_lengths([[2, 3], [1, 1, 1, 1, 1]])
print(paddle._C_ops.beam_search(pre_ids, pre_scores, ids, scores, 0, 2, 0, True))
