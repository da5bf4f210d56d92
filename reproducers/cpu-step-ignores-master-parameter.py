# With multi_precision, the master copy keeps its old values, or the step raises. The copy should
# get the new parameter.
# adagrad, output check, eager path, float32, cpu: wrong MasterParam.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_adagrad.py::TestAdagradWithMaster::test[witness-cpu-step-ignores-master-parameter]

import numpy as np
import paddle

param = paddle.to_tensor(np.array([[-2.0]], "float32"))
grad = paddle.to_tensor(np.array([[1.0]], "float32"))
learning_rate = paddle.to_tensor(np.array([0.1], "float32"))
moment = paddle.to_tensor(np.array([[6.0]], "float32"))
master_param = paddle.to_tensor(np.array([[-2.0]], "float32"))
results = paddle.utils.flatten(paddle._C_ops.adagrad_(param, grad, moment, learning_rate, master_param, 0.015625, True))
master_param_new = master_param
expected = np.array([[-2.0375745]], "float32")
np.testing.assert_allclose(master_param_new.numpy(), expected, rtol=2.1e-05, atol=0)
