# With a negative axis, the kernel cuts the flat buffer. For equal parts it fails on an index.
# paddle.split hides this.
# split_with_num, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument)
# Invalid DDim index to be accessed. The valid index is between 0 and 2, but ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_split.py::TestSplitWithNum::test[witness-split-negative-axis]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[-1.0]]))
print(paddle._C_ops.split_with_num(x, 1, -2))
