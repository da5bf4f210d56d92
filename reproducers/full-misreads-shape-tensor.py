# A shape that is given as a tensor of one element is taken for [-1], and is refused. Some functions
# do that for an input with one axis.
# api.full, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) Each value
# of attribute 'shape' is expected to be no less than 0. But received: ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_full.py::TestPublicFullOfTensors::test[witness-full-misreads-shape-tensor]

import numpy as np
import paddle

shape = paddle.to_tensor(np.array([2]))
fill_value = paddle.to_tensor(np.array(1.0))
print(paddle.full(shape=shape, fill_value=fill_value, dtype=paddle.float64))
