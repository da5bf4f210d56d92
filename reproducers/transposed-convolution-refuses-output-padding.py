# An output padding that is less than the dilation, but not less than the stride, passes the check
# of the arguments. The kernel then raises.
# conv2d_transpose, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument)
# Output_height and padding(padding_up, padding_down) are inconsistent. [Hint: ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_transposed_convolution.py::TestConv2dTranspose::test[witness-transposed-convolution-refuses-output-padding]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[[[1.0]]]]))
filter = paddle.to_tensor(np.array([[[[2.0]]]]))
print(paddle._C_ops.conv2d_transpose(input, filter, [1, 1], [0, 0], [1, 1], [], "EXPLICIT", 1, [2, 2], "NCHW"))
