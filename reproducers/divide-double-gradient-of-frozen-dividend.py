# If the dividend is frozen, the double gradient kills the process. sigmoid_focal_loss divides by
# its normalizer.
# elementwise_div, grad2 check, eager path, float64, cpu: the process dies or hangs. X is frozen. It
# is the gradient of the gradient.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_arithmetic.py::TestDivide::test[witness-divide-double-gradient-of-frozen-dividend]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array([1.0]))
y = paddle.to_tensor(np.array([2.0]), stop_gradient=False)
cotangent_of_out = paddle.to_tensor(np.array([1.0]), stop_gradient=False)
out = paddle.divide(x, y)
[gradient_of_y] = paddle.grad([out], [y], [cotangent_of_out], create_graph=True)
gradient_of_y.backward(paddle.to_tensor(np.array([1.0])))
print(y.grad, cotangent_of_out.grad)
