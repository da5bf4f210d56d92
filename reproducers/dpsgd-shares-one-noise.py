# It adds one and the same random number to every element. Differential privacy needs independent
# noise for each.
# dpsgd, output check, eager path, float32, cpu: the checker raised AssertionError: not the
# distribution: counted [ 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 5000 5000 ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_sgd.py::TestDpsgdNoise::test_each_element_has_its_own

import numpy as np
import paddle

param = paddle.to_tensor(np.full([100, 50], 0.0, "float32"))
grad = paddle.to_tensor(np.full([100, 50], 0.0, "float32"))
learning_rate = paddle.to_tensor(np.array([1.0], "float32"))
param_out = paddle._C_ops.dpsgd(param, grad, learning_rate, 1.0, 4.0, 2.0, 7)
rejected = {"ParamOut": np.full([100, 50], 0.37411186, "float32")}
got, expected = {"ParamOut": param_out.numpy()}, "others, since the checker raised AssertionError: not the distribution: counted [ 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 5000 5000 5000 5000 5000 5000 5000], for about [ 0. 5. 50. 250. 500. 750. 1000. 1250. 1500. 1750. 2000. 2250. 2500. 2750. 3000. 3250. 3500. 3750. 4000. 4250. 4500. 4750. 4950. 4995. 5000.] (laws.py:24)"
assert not all(np.array_equal(got[n], rejected[n], equal_nan=True) for n in got), f"got {got}, expected {expected}"
