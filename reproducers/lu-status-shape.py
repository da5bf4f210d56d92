# For one matrix, the status has the shape [1]. It should have that of the batch, [], as on Paddle
# 3.
# lu, output check, eager path, float64, cpu: Infos: shape is [1], expected [].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_factorisations.py::TestLu::test[witness-lu-status-shape]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[3.25]]))
infos = paddle.utils.flatten(paddle._C_ops.lu(x, True))[2]
got, expected = infos.numpy().shape, ()
assert got == expected, f"got {got}, expected {expected}"
