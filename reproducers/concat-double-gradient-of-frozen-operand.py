# The double gradient of concat raises if an operand is frozen. diff joins its operands in this way.
# api.diff, grad2 check, eager path, float64, cpu: raised SystemError: (Fatal) Unable to fill empty
# grad inputs due to empty GradSlotMeta. x is frozen. It is the gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_differences.py::TestDiff::test[witness-concat-double-gradient-of-frozen-operand]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0]))
prepend = paddle.to_tensor(np.array([2.0]), stop_gradient=False)
cotangent_of_out = paddle.to_tensor(np.array([1.0]), stop_gradient=False)
out = paddle.diff(x=x, prepend=prepend, axis=0)
[gradient_of_prepend] = paddle.grad([out], [prepend], [cotangent_of_out], create_graph=True)
gradient_of_prepend.backward(paddle.to_tensor(np.array([1.0])))
print(prepend.grad, cotangent_of_out.grad)
