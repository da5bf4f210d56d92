# If the offset is frozen, the mask gets no gradient.
# deformable_conv, grad check, eager path, float64, cpu: wrong gradient of Mask. Input, Offset and
# Filter are frozen.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_grids.py::TestDeformableConv::test[witness-deform-conv-mask-gradient]

import numpy as np
import paddle

mask_values = np.array([0.5, -1.0, -4.0, -1.0, 2.0, -0.08]).reshape([1, 6, 1, 1])
output_grad = np.array([[[[1.0]]]])
input = paddle.to_tensor(np.array([[[[0.5, 1.0]]]]))
offset = paddle.to_tensor(np.array([
    0.5211088780180617, 0.5142781361989609, 1.1230251480183786, 1.7829627968685022,
    0.02552905516144765, 0.2552588432209694, -1.5703904185581934, -2.3556209754587774,
    -0.9414432601307452, -0.862985115573468, -1.3412425249880122, 0.8450447064039058,
]).reshape([1, 12, 1, 1]))
filter = paddle.to_tensor(np.array([[[[-0.7, 0.6], [-0.9, 0.7], [0.7, 0.7]]]]))
mask = paddle.to_tensor(mask_values, stop_gradient=False)
output = paddle.utils.flatten(paddle._C_ops.deformable_conv(input, offset, filter, mask, [2, 1], [1, 0], [1, 1], 1, 1, 1))[0]
output.backward(paddle.to_tensor(output_grad))

def forward(mask_values):
    input = paddle.to_tensor(np.array([[[[0.5, 1.0]]]]))
    offset = paddle.to_tensor(np.array([
        0.5211088780180617, 0.5142781361989609, 1.1230251480183786, 1.7829627968685022,
        0.02552905516144765, 0.2552588432209694, -1.5703904185581934, -2.3556209754587774,
        -0.9414432601307452, -0.862985115573468, -1.3412425249880122, 0.8450447064039058,
    ]).reshape([1, 12, 1, 1]))
    filter = paddle.to_tensor(np.array([[[[-0.7, 0.6], [-0.9, 0.7], [0.7, 0.7]]]]))
    mask = paddle.to_tensor(mask_values)
    output = paddle.utils.flatten(paddle._C_ops.deformable_conv(input, offset, filter, mask, [2, 1], [1, 0], [1, 1], 1, 1, 1))[0]
    return output.numpy()

steps = [1e-06 * np.eye(1, 6, i).reshape([1, 6, 1, 1]) for i in [0, 5]]  # central differences
expected = [np.vdot(output_grad, forward(mask_values + h) - forward(mask_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose((np.zeros([1, 6, 1, 1], "float64") if mask.grad is None else mask.grad.numpy()).ravel()[[0, 5]], expected, rtol=0, atol=0.00028)
