# The double gradient raises if x is frozen, and kills the process if x is empty.
# api.batch_norm, grad2 check, eager path, float32, cpu: the process dies or hangs. running_mean and
# running_var are frozen. It is the gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestFunctionalBatchNorm::test[crossed-6]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.zeros([1, 1, 0], "float32"), stop_gradient=False)
running_mean = paddle.to_tensor(np.array([1.0], "float32"))
running_var = paddle.to_tensor(np.array([0.6], "float32"))
cotangent_of_out = paddle.to_tensor(np.zeros([1, 1, 0], "float32"), stop_gradient=False)
out = paddle.nn.functional.batch_norm(x=x, running_mean=running_mean, running_var=running_var, epsilon=0.0009765625, training=True, momentum=1.0)
[gradient_of_x] = paddle.grad([out], [x], [cotangent_of_out], create_graph=True)
gradient_of_x.backward(paddle.to_tensor(np.zeros([1, 1, 0], "float32")))
print(x.grad, cotangent_of_out.grad)
