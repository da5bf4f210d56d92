# If the context ends before the current row, the forward pass is right and the backward pass raises
# an internal error.
# sequence_conv, grad check, eager path, float32, cpu: raised ValueError: (InvalidArgument)
# Output_height and padding(padding_up, padding_down) are inconsistent. [Hint: ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_sequence_products.py::TestSequenceConv::test[witness-sequence-conv-gradient-of-context-behind]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5], "float32").reshape([9, 1]), stop_gradient=False)
x.get_tensor().set_recursive_sequence_lengths([[5, 1, 3]])
filter = paddle.to_tensor(np.array([[6.0]], "float32"), stop_gradient=False)
out = paddle._C_ops.sequence_conv(x, None, filter, 1, False, -1, 1)
out_cotangent = paddle.to_tensor(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0, 3.0], "float32").reshape([9, 1]))
out_cotangent.get_tensor().set_recursive_sequence_lengths([[5, 1, 3]])
out.backward(out_cotangent)
print(x.grad, filter.grad)
