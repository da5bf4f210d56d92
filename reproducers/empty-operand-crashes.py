# An empty input, or a count of 0, kills the process.
# shuffle_channel, refusal check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_shuffles.py::TestShuffleChannel::test[witness-empty-operand-crashes-4]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.zeros([1, 0, 1, 1], "float64"))
    print(paddle._C_ops.shuffle_channel(x, 0))
