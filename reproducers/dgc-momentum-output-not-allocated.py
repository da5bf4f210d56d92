# The kernel writes Grad_out without allocating it, so the eager function raises for any input.
# dgc_momentum, output check, eager path, float32, cpu: raised RuntimeError: (PreconditionNotMet)
# Tensor holds no memory. Call Tensor::mutable_data firstly. [Hint: holder_ ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_sgd.py::TestDgcMomentum::test[witness-dgc-momentum-output-not-allocated]

import numpy as np
import paddle

param = paddle.to_tensor(np.array(1.0, "float32"))
grad = paddle.to_tensor(np.array(2.0, "float32"))
learning_rate = paddle.to_tensor(np.array([0.1], "float32"))
velocity = paddle.to_tensor(np.array(4.0, "float32"))
current_step = paddle.to_tensor(np.array([2.0], "float32"))
nranks = paddle.to_tensor(np.array([4.0], "float32"))
master_param = paddle.to_tensor(np.array(3.0, "float32"))
print(paddle._C_ops.dgc_momentum(param, grad, velocity, learning_rate, master_param, current_step, nranks, 0.75, False, "", 0.0, False, 1.0, 5.0))
