# With box_normalized=False, the centres of the target and the prior are taken half a pixel apart. A
# box coded against itself should give zeros.
# box_coder, output check, eager path, float64, cpu: wrong OutputBox.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_boxes.py::TestBoxEncoding::test[witness-box-coder-centres-differ]

import numpy as np
import paddle

prior_box = paddle.to_tensor(np.array([[4.4, 4.3, 9.6, 6.7]]))
target_box = paddle.to_tensor(np.array([[4.8, 4.0, 10.399999999999999, 7.6]]))
output_box = paddle._C_ops.box_coder(prior_box, None, target_box, "encode_center_size", False, 0, [])
expected = np.array([[[0.0967742, 0.0882353, 0.0625204, 0.302281]]])
np.testing.assert_allclose(output_box.numpy(), expected, rtol=9.7e-06, atol=0)
