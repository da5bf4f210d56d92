# An empty batch, or one with no channels, kills the process with SIGFPE.
# affine_channel, output check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestAffineChannel::test[witness-affine-channel-of-empty-input]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.zeros([1, 1, 1, 0], "float64"))
scale = paddle.to_tensor(np.zeros([0], "float64"))
bias = paddle.to_tensor(np.zeros([0], "float64"))
print(paddle._C_ops.affine_channel(x, scale, bias, "NHWC"))
