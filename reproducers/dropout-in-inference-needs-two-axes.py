# In inference, the mode that scales down raises for a tensor with fewer than two axes.
# dropout, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) Input
# dimension number(num_col_dims) must be between 0 and 1, but received ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/random/test_dropout.py::TestDropoutInInference::test[witness-dropout-in-inference-needs-two-axes]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0]))
print(paddle._C_ops.dropout(x, None, 0.25, True, "downgrade_in_infer", 0, False))
