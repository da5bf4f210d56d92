# An empty parameter crashes the process.
# radam, output check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_adam.py::TestRAdam::test[witness-radam-of-empty-parameter]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
param = paddle.to_tensor(np.zeros([0], "float64"))
grad = paddle.to_tensor(np.zeros([0], "float64"))
moment1 = paddle.to_tensor(np.zeros([0], "float64"))
moment2 = paddle.to_tensor(np.zeros([0], "float64"))
beta1_pow = paddle.to_tensor(np.zeros([0], "float64"))
beta2_pow = paddle.to_tensor(np.zeros([0], "float64"))
rho = paddle.to_tensor(np.zeros([0], "float64"))
learning_rate = paddle.to_tensor(np.array([0.1]))
print(paddle._C_ops.radam_(param, grad, learning_rate, beta1_pow, beta2_pow, rho, moment1, moment2, None, 0.875, 0.96875, 0.015625, False))
