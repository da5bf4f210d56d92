# An input without rows crashes the process.
# segment_pool, output check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_message_passing.py::TestSegmentPool::test[witness-segment-pool-of-no-rows]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.zeros([0], "float64"))
segment_ids = paddle.to_tensor(np.zeros([0], "int64"))
print(paddle._C_ops.segment_pool(x, segment_ids, "MAX"))
