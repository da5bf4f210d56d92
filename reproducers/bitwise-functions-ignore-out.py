# In the dynamic graph, the bitwise functions return the result and leave the tensor that is given
# as `out` as it was. In older versions, so do the logical functions.
# bitwise_not, output check, eager path, int64, cpu: wrong Out. The result is read from the argument
# `out`.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/logic/test_bits.py::TestBitwiseNot::test[witness-bitwise-functions-ignore-out]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1]))
given_out = paddle.to_tensor(np.array([77]))
out = paddle.bitwise_not(x, out=given_out)
out = given_out
expected = np.array([-2])
np.testing.assert_array_equal(out.numpy(), expected)
