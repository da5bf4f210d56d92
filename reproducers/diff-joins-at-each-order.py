# For a difference of a higher order, prepend and append are joined to the input again at each step.
# api.diff, output check, eager path, float64, cpu: Out: shape is [1], expected [0].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_differences.py::TestDiff::test[witness-diff-joins-at-each-order]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0]))
append_ = paddle.to_tensor(np.array([9.0]))
out = paddle.diff(x=x, append=append_, n=2, axis=0)
got, expected = out.numpy().shape, (0,)
assert got == expected, f"got {got}, expected {expected}"
