# If the input is frozen, the double gradient leaves out the term of the filter for the cotangent.
# conv2d, grad2 check, eager path, float64, cpu: wrong gradient of cotangent of Output. Input is
# frozen. It is the gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_convolution.py::TestConv2d::test[witness-convolution-double-gradient-of-frozen-input]

import numpy as np
import paddle

cotangent_of_output_values = np.array([[[[1.0]]]])
gradient_of_filter_grad = np.array([[[[1.0]]]])
input = paddle.to_tensor(np.array([[[[3.0]]]]))
filter = paddle.to_tensor(np.array([[[[2.0]]]]), stop_gradient=False)
cotangent_of_output = paddle.to_tensor(cotangent_of_output_values, stop_gradient=False)
output = paddle.utils.flatten(paddle.nn.functional.conv2d(input, filter, stride=[1, 1], padding=[0, 0], dilation=[1, 1]))[0]
[gradient_of_filter] = paddle.grad([output], [filter], [cotangent_of_output], create_graph=True)
gradient_of_filter.backward(paddle.to_tensor(gradient_of_filter_grad))

def forward(cotangent_of_output_values):
    input = paddle.to_tensor(np.array([[[[3.0]]]]))
    filter = paddle.to_tensor(np.array([[[[2.0]]]]), stop_gradient=False)
    cotangent_of_output = paddle.to_tensor(cotangent_of_output_values)
    output = paddle.utils.flatten(paddle.nn.functional.conv2d(input, filter, stride=[1, 1], padding=[0, 0], dilation=[1, 1]))[0]
    [gradient_of_filter] = paddle.grad([output], [filter], [cotangent_of_output], create_graph=True)
    return gradient_of_filter.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1, 1, 1, 1]) for i in [0]]  # central differences
expected = [np.vdot(gradient_of_filter_grad, forward(cotangent_of_output_values + h) - forward(cotangent_of_output_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose((np.zeros([1, 1, 1, 1], "float64") if cotangent_of_output.grad is None else cotangent_of_output.grad.numpy()).ravel()[[0]], expected, rtol=0, atol=0.003)
