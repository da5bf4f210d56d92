# Only the height and the width of the inputs matter, but without images or channels the boxes and
# the variances are zeros.
# prior_box, output check, eager path, float64, cpu: wrong Boxes and Variances.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_boxes.py::TestPriorBox::test[witness-prior-box-of-empty-input]

import numpy as np
import paddle

input = paddle.to_tensor(np.zeros([0, 1, 1, 1], "float64"))
image = paddle.to_tensor(np.zeros([0, 1, 1, 1], "float64"))
results = paddle.utils.flatten(paddle.vision.ops.prior_box(input, image, [2.0, 4.0], max_sizes=[8.0, 9.0], aspect_ratios=[1.0, 4.0], flip=True, clip=True))
boxes, variances = results[0], results[1]
expected = np.resize(np.array([0.0, 0.0, 1.0, 1.0]), [1, 1, 8, 4])
np.testing.assert_allclose(boxes.numpy(), expected, rtol=1.1e-07, atol=3.7e-15)
expected = np.resize(np.array([0.125, 0.25, 0.5, 0.75]), [1, 1, 8, 4])
np.testing.assert_allclose(variances.numpy(), expected, rtol=1.1e-07, atol=0)
