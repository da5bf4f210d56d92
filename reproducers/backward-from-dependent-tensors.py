# An eager backward pass from several tensors raises if one of them is computed from another, or
# from another output of its operator.
# api.linear, grad2 check, eager path, float64, cpu: raised SystemError: (Fatal) Unable to find next
# node in the GradTensorHolder Trying to run Node without configuring ... It is the gradient of the
# gradient.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_linear.py::TestLinear::test[witness-backward-from-dependent-tensors]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0]]), stop_gradient=False)
weight = paddle.to_tensor(np.array([[2.0]]), stop_gradient=False)
bias = paddle.to_tensor(np.array([4.0]), stop_gradient=False)
cotangent_of_out = paddle.to_tensor(np.array([[1.0]]), stop_gradient=False)
out = paddle.nn.functional.linear(x=x, weight=weight, bias=bias)
[gradient_of_x, gradient_of_weight, gradient_of_bias] = paddle.grad([out], [x, weight, bias], [cotangent_of_out], create_graph=True)
paddle.autograd.backward([gradient_of_x, gradient_of_weight, gradient_of_bias], [paddle.to_tensor(np.array([[1.0]])), paddle.to_tensor(np.array([[3.0]])), paddle.to_tensor(np.array([-2.0]))])
print(x.grad, weight.grad, bias.grad, cotangent_of_out.grad)
