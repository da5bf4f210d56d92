# A batch whose labels are all empty kills the process.
# warpctc, output check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_alignment_losses.py::TestWarpCtc::test[witness-warpctc-labels-without-columns]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
logits = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [5, 2, 4]))
label = paddle.to_tensor(np.array([[3], [1]], "int32"))
logits_length = paddle.to_tensor(np.array([3, 3]))
label_length = paddle.to_tensor(np.array([0, 0]))
print(paddle._C_ops.warpctc(logits, label, logits_length, label_length, 0, False))
