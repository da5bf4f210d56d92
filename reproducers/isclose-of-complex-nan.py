# It calls two complex numbers close although one of them is NaN.
# isclose, output check, eager path, complex128, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/logic/test_closeness.py::TestIsclose::test[witness-isclose-of-complex-nan]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([complex(1.0, 0.0)]))
other_ = paddle.to_tensor(np.array([complex(np.nan, 0.0)]))
out = paddle.isclose(input, other_)
expected = np.array([False])
np.testing.assert_array_equal(out.numpy(), expected)
