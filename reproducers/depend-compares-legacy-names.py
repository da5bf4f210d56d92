# The kernel demands that its input and output are one tensor, which no call of _C_ops.depend can
# arrange.
# depend, output check, eager path, float64, cpu: raised RuntimeError: (PreconditionNotMet) Input(X)
# and Output(Out) variable should be the same, but got Input is and ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_copies.py::TestDepend::test[witness-depend-compares-legacy-names]

import numpy as np
import paddle

x = paddle.to_tensor(np.array(1.0))
dep0 = paddle.to_tensor(np.array([2.0]))
print(paddle._C_ops.depend(x, [dep0]))
