# It takes an empty input for one that is absent or not initialised, and raises.
# baddbmm, output check, eager path, float32, cpu: raised RuntimeError: (PreconditionNotMet) The
# Input variable 'input' has not been initialized. You may need to ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestBaddbmm::test[witness-empty-input-taken-for-uninitialised]

import numpy as np
import paddle

input = paddle.to_tensor(np.zeros([1, 0, 1], "float32"))
x = paddle.to_tensor(np.zeros([1, 0, 1], "float32"))
y = paddle.to_tensor(np.array([[[1.0]]], "float32"))
print(paddle.baddbmm(input, x, y, beta=-2.0, alpha=0.5))
