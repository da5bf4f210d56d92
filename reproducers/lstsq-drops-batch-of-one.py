# For a batch of one matrix, the solution loses the batch axis.
# lstsq, output check, eager path, float64, cpu: Solution: shape is [1, 1], expected [1, 1, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_solvers.py::TestLstsq::test[witness-lstsq-drops-batch-of-one]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[1.0]]]))
y = paddle.to_tensor(np.array([[[2.0]]]))
solution = paddle.utils.flatten(paddle.linalg.lstsq(x, y, rcond=0.0009765625, driver="gelsd"))[0]
got, expected = solution.numpy().shape, (1, 1, 1)
assert got == expected, f"got {got}, expected {expected}"
