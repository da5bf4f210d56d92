# A stride, a size or a count of 0 is not refused, and the process dies. Most of these kernels
# divide by it.
# api.max_pool1d, refusal check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling.py::TestFunctionalMaxPool1d::test[witness-attribute-of-zero-crashes]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.array([[[1.0]]]))
    print(paddle.nn.functional.max_pool1d(x=x, kernel_size=0, padding="SAME"))
