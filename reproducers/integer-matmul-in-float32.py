# Integers are multiplied as float32, which cannot hold large ones.
# matmul_v2, output check, eager path, int32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestMatmul::test[witness-integer-matmul-in-float32]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[134217727]]], "int32"))
y = paddle.to_tensor(np.array([[[1]]], "int32"))
out = paddle.linalg.matmul(x, y, False, False)
expected = np.array([[[134217727]]], "int32")
np.testing.assert_array_equal(out.numpy(), expected)
