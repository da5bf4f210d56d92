# If test_x has no axes, the answers for all the elements of x are reduced to one.
# api.isin, output check, eager path, float64, cpu: Out: shape is [], expected [2].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_search.py::TestIsin::test[witness-isin-of-0-d-candidate]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0, 2.0]))
test_x = paddle.to_tensor(np.array(1.0))
out = paddle.isin(x=x, test_x=test_x)
got, expected = out.numpy().shape, (2,)
assert got == expected, f"got {got}, expected {expected}"
