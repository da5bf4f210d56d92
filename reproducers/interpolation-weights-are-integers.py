# The weights are cast to the integer dtype of the input, so most points between two elements give
# 0.
# linear_interp_v2, output check, eager path, uint8, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_interpolation.py::TestLinear::test[witness-interpolation-weights-are-integers]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[0, 7]]], "uint8"))
out = paddle._C_ops.linear_interp(x, None, None, None, "NCHW", 0, 0, 16, [], "linear", False, 0)
expected = np.array([0, 0, 0, 0, 0, 1, 2, 3, 3, 4, 5, 6, 7, 7, 7, 7], "uint8").reshape([1, 1, 16])
np.testing.assert_array_equal(out.numpy(), expected)
