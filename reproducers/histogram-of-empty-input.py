# For an empty input, the counts do not have the declared dtype. In PIR, histogramdd with weights
# then fails.
# histogram, output check, eager path, float32, cpu: Out: dtype is float32, expected int64.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_counting.py::TestHistogram::test[witness-histogram-of-empty-input]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0], "float32"))
out = paddle.histogram(x, bins=7)
got, expected = out.numpy().dtype, "int64"
assert got == expected, f"got {got}, expected {expected}"
