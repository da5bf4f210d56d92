# The forward pass takes a single vector, and the backward pass then raises.
# meshgrid, grad check, eager path, float64, cpu: raised ValueError: (InvalidArgument) Number of
# Inputs(Out@GRAD) should be larger than 1.But received ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_tables.py::TestMeshgrid::test[witness-meshgrid-gradient-of-one-input]

import numpy as np
import paddle

x0 = paddle.to_tensor(np.array([1.0]), stop_gradient=False)
out0 = paddle.utils.flatten(paddle._C_ops.meshgrid([x0]))[0]
out0.backward(paddle.to_tensor(np.array([1.0])))
print(x0.grad)
