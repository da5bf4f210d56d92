# NaN in x gives 0, which hides it. NumPy returns NaN.
# elementwise_heaviside, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_selection.py::TestHeaviside::test[witness-heaviside-drops-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[np.nan]]))
y = paddle.to_tensor(np.array([[1.0]]))
out = paddle.heaviside(x, y)
expected = np.array([[np.nan]])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
