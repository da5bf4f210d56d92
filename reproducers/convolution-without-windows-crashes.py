# If the filter reaches further than the input and the channels come last, the empty result is
# divided by its size, and the process dies.
# conv2d, refusal check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_convolution.py::TestConv2d::test[witness-convolution-without-windows-crashes]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
with np.testing.assert_raises(Exception):
    input = paddle.to_tensor(np.array([[[[1.0]]]]))
    filter = paddle.to_tensor(np.array([[[[2.0], [4.0]]]]))
    print(paddle.nn.functional.conv2d(input, filter, data_format="NHWC", stride=[1, 1], padding=[0, 0], dilation=[1, 1]))
