# For operands of different ranks, the gradient can raise if a batch axis has size 1.
# solve, grad check, eager path, float64, cpu: raised ValueError: (InvalidArgument) Input dimension
# size should be equal to 4, but received dimension size is 3. ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_solvers.py::TestSolve::test[witness-solve-gradient-of-broadcast]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[3.25]]]]), stop_gradient=False)
y = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0]).reshape([2, 1, 2, 1, 2]), stop_gradient=False)
out = paddle.linalg.solve(x, y)
out.backward(paddle.to_tensor(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0]).reshape([2, 1, 2, 1, 2])))
print(x.grad, y.grad)
