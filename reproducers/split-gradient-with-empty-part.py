# The backward pass raises an internal error if a section has the size 0.
# api.split, grad check, eager path, float64, cpu: raised SystemError: (Fatal) Unable to fill empty
# grad inputs due to empty GradSlotMeta.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_split.py::TestPublicSplit::test[witness-split-gradient-with-empty-part]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0, 2.0, 4.0]), stop_gradient=False)
results = paddle.utils.flatten(paddle.split(x=x, num_or_sections=[3, 0], axis=0))
out0, out1 = results[0], results[1]
paddle.autograd.backward([out0, out1], [paddle.to_tensor(np.array([1.0, 3.0, -2.0])), paddle.to_tensor(np.zeros([0], "float64"))])
print(x.grad)
