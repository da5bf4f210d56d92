# The forward pass takes a list of one tensor, and the backward pass refuses it.
# broadcast_tensors, grad check, eager path, float64, cpu: raised ValueError: (InvalidArgument)
# Expected at least 2 input tensors, but only received d1 [Hint: Expected num_ins ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_repeating.py::TestBroadcastTensors::test[witness-broadcast-tensors-gradient-of-one-tensor]

import numpy as np
import paddle

x0 = paddle.to_tensor(np.array([1.0]), stop_gradient=False)
out0 = paddle.utils.flatten(paddle.broadcast_tensors([x0]))[0]
out0.backward(paddle.to_tensor(np.array([1.0])))
print(x0.grad)
