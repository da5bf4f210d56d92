# With an im2col_step above 1, the gradients of several filters are mixed up. They are 0 if the step
# is larger than the batch.
# deformable_conv, grad check, eager path, float64, cpu: wrong gradient of Input, gradient of
# Offset, gradient of Filter and gradient of Mask.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_grids.py::TestDeformableConv::test[witness-deform-conv-gradient-im2col-step]

import numpy as np
import paddle

input_values = np.array([[[[0.7, 1.0], [0.8, 0.3]]]])
offset_values = np.array([
    -2.278144588300037, -0.2764656884030943, -0.5593755251092324, 0.985767810932133,
    -0.5786822566332311, 0.14582020879826763, -0.030178905908733088, 0.35253281371740747,
    -0.8778244142487677, 0.51639613323732, 0.9139424739359707, 1.8550769540578051,
]).reshape([1, 12, 1, 1])
filter_values = np.array([[[[0.04, 1.0], [-0.5, 2.0], [-0.8, -2.0]]]])
mask_values = np.array([0.5, 0.08, 0.4, -0.5, -0.6, -1.0]).reshape([1, 6, 1, 1])
output_grad = np.array([[[[1.0]]]])
input = paddle.to_tensor(input_values, stop_gradient=False)
offset = paddle.to_tensor(offset_values, stop_gradient=False)
filter = paddle.to_tensor(filter_values, stop_gradient=False)
mask = paddle.to_tensor(mask_values, stop_gradient=False)
output = paddle._C_ops.deformable_conv(input, offset, filter, mask, [2, 1], [1, 0], [1, 1], 1, 1, 2)
output.backward(paddle.to_tensor(output_grad))

def forward(input_values):
    input = paddle.to_tensor(input_values)
    offset = paddle.to_tensor(np.array([
        -2.278144588300037, -0.2764656884030943, -0.5593755251092324, 0.985767810932133,
        -0.5786822566332311, 0.14582020879826763, -0.030178905908733088, 0.35253281371740747,
        -0.8778244142487677, 0.51639613323732, 0.9139424739359707, 1.8550769540578051,
    ]).reshape([1, 12, 1, 1]))
    filter = paddle.to_tensor(np.array([[[[0.04, 1.0], [-0.5, 2.0], [-0.8, -2.0]]]]))
    mask = paddle.to_tensor(np.array([0.5, 0.08, 0.4, -0.5, -0.6, -1.0]).reshape([1, 6, 1, 1]))
    output = paddle._C_ops.deformable_conv(input, offset, filter, mask, [2, 1], [1, 0], [1, 1], 1, 1, 2)
    return output.numpy()

steps = [1e-06 * np.eye(1, 4, i).reshape([1, 1, 2, 2]) for i in [0, 1, 2, 3]]  # central differences
expected = [np.vdot(output_grad, forward(input_values + h) - forward(input_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(input.grad.numpy().ravel()[[0, 1, 2, 3]], expected, rtol=0, atol=0.00042)

def forward(offset_values):
    input = paddle.to_tensor(np.array([[[[0.7, 1.0], [0.8, 0.3]]]]))
    offset = paddle.to_tensor(offset_values)
    filter = paddle.to_tensor(np.array([[[[0.04, 1.0], [-0.5, 2.0], [-0.8, -2.0]]]]))
    mask = paddle.to_tensor(np.array([0.5, 0.08, 0.4, -0.5, -0.6, -1.0]).reshape([1, 6, 1, 1]))
    output = paddle._C_ops.deformable_conv(input, offset, filter, mask, [2, 1], [1, 0], [1, 1], 1, 1, 2)
    return output.numpy()

steps = [1e-06 * np.eye(1, 12, i).reshape([1, 12, 1, 1]) for i in [4, 5, 6, 7, 8, 9]]  # central differences
expected = [np.vdot(output_grad, forward(offset_values + h) - forward(offset_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(offset.grad.numpy().ravel()[[4, 5, 6, 7, 8, 9]], expected, rtol=0, atol=0.00097)

def forward(filter_values):
    input = paddle.to_tensor(np.array([[[[0.7, 1.0], [0.8, 0.3]]]]))
    offset = paddle.to_tensor(np.array([
        -2.278144588300037, -0.2764656884030943, -0.5593755251092324, 0.985767810932133,
        -0.5786822566332311, 0.14582020879826763, -0.030178905908733088, 0.35253281371740747,
        -0.8778244142487677, 0.51639613323732, 0.9139424739359707, 1.8550769540578051,
    ]).reshape([1, 12, 1, 1]))
    filter = paddle.to_tensor(filter_values)
    mask = paddle.to_tensor(np.array([0.5, 0.08, 0.4, -0.5, -0.6, -1.0]).reshape([1, 6, 1, 1]))
    output = paddle._C_ops.deformable_conv(input, offset, filter, mask, [2, 1], [1, 0], [1, 1], 1, 1, 2)
    return output.numpy()

steps = [1e-06 * np.eye(1, 6, i).reshape([1, 1, 3, 2]) for i in [2, 4]]  # central differences
expected = [np.vdot(output_grad, forward(filter_values + h) - forward(filter_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(filter.grad.numpy().ravel()[[2, 4]], expected, rtol=0, atol=0.00049)

def forward(mask_values):
    input = paddle.to_tensor(np.array([[[[0.7, 1.0], [0.8, 0.3]]]]))
    offset = paddle.to_tensor(np.array([
        -2.278144588300037, -0.2764656884030943, -0.5593755251092324, 0.985767810932133,
        -0.5786822566332311, 0.14582020879826763, -0.030178905908733088, 0.35253281371740747,
        -0.8778244142487677, 0.51639613323732, 0.9139424739359707, 1.8550769540578051,
    ]).reshape([1, 12, 1, 1]))
    filter = paddle.to_tensor(np.array([[[[0.04, 1.0], [-0.5, 2.0], [-0.8, -2.0]]]]))
    mask = paddle.to_tensor(mask_values)
    output = paddle._C_ops.deformable_conv(input, offset, filter, mask, [2, 1], [1, 0], [1, 1], 1, 1, 2)
    return output.numpy()

steps = [1e-06 * np.eye(1, 6, i).reshape([1, 6, 1, 1]) for i in [2, 3, 4]]  # central differences
expected = [np.vdot(output_grad, forward(mask_values + h) - forward(mask_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(mask.grad.numpy().ravel()[[2, 3, 4]], expected, rtol=0, atol=0.0013)
