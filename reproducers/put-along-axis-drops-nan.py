# The maximum and the minimum pass over a NaN among the values, which hides it.
# api.scatter_reduce, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestScatterReduce::test[witness-put-along-axis-drops-nan]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1.0], [2.0]]))
index = paddle.to_tensor(np.full([2, 2], 0))
src = paddle.to_tensor(np.array([[-2.0, np.nan], [1.0, -1.0]]))
out = paddle.scatter_reduce(input=input, index=index, src=src, dim=1, reduce="amax")
expected = np.array([[np.nan], [2.0]])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=0)
