# paddle.square_ calls an operator that does not exist.
# api.square_, output check, eager path, float64, cpu: raised AttributeError: module
# 'paddle.base.libpaddle.eager.ops.legacy' has no attribute 'square_'.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_exponentials.py::TestSquareInPlace::test[witness-square-in-place-is-missing]

import numpy as np
import paddle

x = paddle.to_tensor(np.array(1.0))
print(paddle.square_(x=x))
