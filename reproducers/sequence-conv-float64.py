# A float64 kernel is registered, but it raises an internal error about reading float32.
# sequence_conv, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) The
# type of data we are trying to retrieve (float32) does not match the type of ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_sequence_products.py::TestSequenceConv::test[witness-sequence-conv-float64]

import numpy as np
import paddle

x = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [100, 1]))
x.get_tensor().set_recursive_sequence_lengths([[40, 1, 25, 34]])
filter = paddle.to_tensor(np.array([[6.0]]))
print(paddle._C_ops.sequence_conv(x, None, filter, 1, False, -1, 1))
