# With aligned=True, a box that is narrower than a pixel gets the gradient of one that is a pixel
# wide.
# roi_align, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_regions.py::TestRoiAlign::test[witness-roi-align-gradient-of-small-box]

import numpy as np
import paddle

x_values = np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [2, 1, 8, 7])
out_grad = np.resize(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0]), [4, 1, 2, 4])
x = paddle.to_tensor(x_values, stop_gradient=False)
rois = paddle.to_tensor(np.array([
    2.5, 6.0, 3.5, 8.0, 4.5, 1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5,
]).reshape([4, 4]), stop_gradient=False)
rois_num = paddle.to_tensor(np.array([1, 3], "int32"))
out = paddle._C_ops.roi_align(x, rois, rois_num, 2, 4, 1.0, 2, True)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle._C_ops.roi_align(x, rois, rois_num, 2, 4, 1.0, 2, True)
    return out.numpy()

steps = [2e-06 * np.eye(1, 112, i).reshape([2, 1, 8, 7]) for i in [58, 60, 66]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 4e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[58, 60, 66]], expected, rtol=0, atol=0.00033)
