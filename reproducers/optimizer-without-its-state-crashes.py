# An attribute asks for a state tensor that is not given. The kernel does not check, and ends the
# process.
# merged_adam, refusal check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_adam.py::TestMergedAdam::test[witness-optimizer-without-its-state-crashes]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
with np.testing.assert_raises(Exception):
    param0 = paddle.to_tensor(np.array([1.0]))
    grad0 = paddle.to_tensor(np.array([2.0]))
    learning_rate0 = paddle.to_tensor(np.array([0.125]))
    moment10 = paddle.to_tensor(np.array([4.0]))
    moment20 = paddle.to_tensor(np.array([3.0]))
    beta1_pow0 = paddle.to_tensor(np.array([0.669921875]))
    beta2_pow0 = paddle.to_tensor(np.array([0.909149169921875]))
    print(paddle._C_ops.merged_adam_([param0], [grad0], [learning_rate0], [moment10], [moment20], None, [beta1_pow0], [beta2_pow0], None, 0.875, 0.96875, 0.015625, False, False, True))
