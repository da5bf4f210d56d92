# If the input or the weight is frozen, the backward pass raises an internal error.
# hierarchical_sigmoid, grad check, eager path, float64, cpu: raised ValueError: (InvalidArgument)
# Required tensor shall not be nullptr, but received nullptr. [Hint: tensor ... X is frozen.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_many_classes.py::TestHsigmoidLoss::test[witness-hsigmoid-needs-all-gradients]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0], [2.0], [4.0], [3.0]]))
w = paddle.to_tensor(np.array([[0.5], [5.0], [1.5]]), stop_gradient=False)
label = paddle.to_tensor(np.array([[3], [0], [3], [3]]))
path_table = paddle.to_tensor(np.array([[0, 1], [0, 2], [0, 2], [0, 1]]))
path_code = paddle.to_tensor(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]))
out = paddle.utils.flatten(paddle.nn.functional.hsigmoid_loss(x, label, 4, w))[0]
out.backward(paddle.to_tensor(np.array([[1.0], [3.0], [-2.0], [0.5]])))
print(w.grad)
