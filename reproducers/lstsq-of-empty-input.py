# For an empty input, the results have other shapes and dtypes than for any other.
# lstsq, output check, eager path, float64, cpu: Rank: dtype is int64, expected int32.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_solvers.py::TestLstsq::test[witness-lstsq-of-empty-input]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0, 1, 1], "float64"))
y = paddle.to_tensor(np.zeros([0, 1, 1], "float64"))
results = paddle.utils.flatten(paddle.linalg.lstsq(x, y, rcond=0.0009765625, driver="gelsd"))
rank, singular_values = results[2], results[3]
got, expected = rank.numpy().dtype, "int32"
assert got == expected, f"got {got}, expected {expected}"
got, expected = singular_values.numpy().shape, (0, 1)
assert got == expected, f"got {got}, expected {expected}"
