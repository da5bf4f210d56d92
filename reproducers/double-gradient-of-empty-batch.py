# The double gradient of an empty input raises an internal error, or dies of SIGFPE.
# instance_norm, grad2 check, eager path, float64, cpu: the process dies or hangs. It is the
# gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestInstanceNorm::test[witness-double-gradient-of-empty-batch]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.zeros([1, 0, 1, 1], "float64"), stop_gradient=False)
cotangent_of_y = paddle.to_tensor(np.zeros([1, 0, 1, 1], "float64"), stop_gradient=False)
y = paddle.utils.flatten(paddle.nn.functional.instance_norm(x, eps=0.0009765625))[0]
[gradient_of_x] = paddle.grad([y], [x], [cotangent_of_y], create_graph=True)
gradient_of_x.backward(paddle.to_tensor(np.zeros([1, 0, 1, 1], "float64")))
print(x.grad, cotangent_of_y.grad)
