# If two true boxes have one cell and one anchor, the loss adds both up, and the gradient keeps only
# the last.
# yolov3_loss, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_yolo.py::TestYoloLoss::test[witness-yolo-loss-gradient-of-shared-cell]

import numpy as np
import paddle

x_values = np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [2, 12, 2, 2])
loss_grad = np.array([1.0288800853179905, -0.8501497175476912])
x = paddle.to_tensor(x_values, stop_gradient=False)
gtbox = paddle.to_tensor(np.resize(np.array([
    0.125, 0.1875, 0.6875, 0.5, 0.3125, 0.375, 0.75, 0.4375, 0.0, 0.0, 0.0, 0.0,
]), [2, 3, 4]), stop_gradient=False)
gtlabel = paddle.to_tensor(np.full([2, 3], 0, "int32"))
loss = paddle.vision.ops.yolo_loss(x, gtbox, gtlabel, [3, 4, 6, 9, 11, 8], [2, 1], 1, 0.375, 8)
loss.backward(paddle.to_tensor(loss_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    loss = paddle.vision.ops.yolo_loss(x, gtbox, gtlabel, [3, 4, 6, 9, 11, 8], [2, 1], 1, 0.375, 8)
    return loss.numpy()

steps = [6e-06 * np.eye(1, 96, i).reshape([2, 12, 2, 2]) for i in [48]]  # central differences
expected = [np.vdot(loss_grad, forward(x_values + h) - forward(x_values - h)) / 1.2e-05 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[48]], expected, rtol=0, atol=0.0011)
