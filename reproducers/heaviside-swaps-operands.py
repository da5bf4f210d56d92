# Where y has more axes than x, the result is heaviside(y, x).
# elementwise_heaviside, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_selection.py::TestHeaviside::test[witness-heaviside-swaps-operands]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[-1.0]]))
y = paddle.to_tensor(np.array([[[1.0]]]))
out = paddle.heaviside(x, y)
expected = np.array([[[0.0]]])
np.testing.assert_allclose(out.numpy(), expected, rtol=0, atol=0)
