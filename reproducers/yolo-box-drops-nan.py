# Clipping a box to the image turns NaN into a border of the image.
# yolo_box, output check, eager path, float64, cpu: wrong Boxes.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_yolo.py::TestYoloBox::test[witness-yolo-box-drops-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-2.0, np.nan, 0.8, 1.0, -0.4, np.nan, -0.2, 0.5, 3.0, -0.5, -1.0, 0.8]).reshape([1, 12, 1, 1]))
img_size = paddle.to_tensor(np.array([[40, 52]], "int32"))
boxes = paddle.utils.flatten(paddle.vision.ops.yolo_box(x, img_size, [10, 13, 16, 30], 1, 0.375, 8))[0]
expected = np.array([0.0, np.nan, 51.0, np.nan, 0.0, 0.0, 0.0, 0.0]).reshape([1, 2, 4])
np.testing.assert_allclose(boxes.numpy(), expected, rtol=1.1e-07, atol=1.9e-13)
