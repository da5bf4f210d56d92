# A cast to half precision truncates. IEEE 754 and NumPy round to the nearest.
# scale, output check, eager path, bfloat16, cpu: wrong Out.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_scale_and_clip.py::TestScale::test[witness-cast-to-half-truncates]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([50365, 16256, 16128], "uint16"))
out = paddle.scale(x, scale=3.0, bias=2.0)
expected = (np.array([50574, 16544, 16480], "uint16").astype("uint32") << np.uint32(16)).view("float32")
np.testing.assert_allclose((out.numpy().astype("uint32") << np.uint32(16)).view("float32"), expected, rtol=0.0084, atol=0.041)
