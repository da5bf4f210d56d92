# Without the attribute target_shape, an input without axes comes back as it is. Any other input is
# refused.
# expand_as_v2, output check, eager path, float64, cpu: Out: shape is [], expected [2].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_repeating.py::TestExpandAs::test[witness-expand-as-returns-0-d-input]

import numpy as np
import paddle

x = paddle.to_tensor(np.array(1.0))
y = paddle.to_tensor(np.array([0.0, 0.0]))
out = paddle._C_ops.expand_as(x, y, [])
got, expected = out.numpy().shape, (2,)
assert got == expected, f"got {got}, expected {expected}"
