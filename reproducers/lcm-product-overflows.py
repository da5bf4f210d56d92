# It multiplies before it divides, so int32 lcm(60000, 90000) is 36834 and not 180000.
# api.lcm, output check, eager path, int32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_whole_quotients.py::TestLcm::test[witness-lcm-product-overflows]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([60000], "int32"))
y = paddle.to_tensor(np.array([90000], "int32"))
out = paddle.lcm(x=x, y=y)
expected = np.array([180000], "int32")
np.testing.assert_array_equal(out.numpy(), expected)
