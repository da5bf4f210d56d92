# It accepts a label that is no class.
# yolov3_loss, refusal check, eager path, float64, cpu: it returns a result of shape [2], and should
# raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_yolo.py::TestYoloLoss::test[witness-label-is-not-checked]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [2, 14, 2, 2]))
    gtbox = paddle.to_tensor(np.array([
        0.4, 0.05, 0.6, 0.3, 0.95, 0.2, 0.7, 0.2, 0.875, 0.75, 0.25, 0.8, 0.05, 0.3, 0.3, 0.9,
        0.7, 0.35, 0.2, 0.75, 0.75, 0.625, 0.8, 0.1,
    ]).reshape([2, 3, 4]))
    gtlabel = paddle.to_tensor(np.array([[1, 1, 1], [0, 0, -3]], "int32"))
    print(paddle.vision.ops.yolo_loss(x, gtbox, gtlabel, [3, 4, 6, 9, 11, 8], [2, 1], 2, 0.375, 8))
