# A sum is rounded to half precision after every term, so 1,000 ones add up to 256 in bfloat16.
# interp_antialias, output check, eager path, bfloat16, cpu: wrong output.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_interpolation.py::TestAntialias::test[witness-sum-accumulates-in-half-precision]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([
    16197, 16178, 16200, 16241, 49155, 49073, 16294, 16015, 16347, 49174, 48972, 49009,
    16365, 16268, 16225, 16306, 15912, 48958, 48812, 48820, 48923, 48986, 16107, 48939,
    48615, 48591, 16143,
], "uint16").reshape([1, 1, 9, 3]))
output = paddle._C_ops.interp_antialias(x, None, None, None, "NCHW", 0, 4, 8, [], "bilinear", False, 1)
expected = (np.array([
    16243, 16219, 16019, 48783, 48870, 48741, 15111, 15651, 48619, 48625, 48650, 48668,
    48598, 15389, 15869, 15890, 16198, 16189, 16137, 16041, 15861, 48582, 48800, 48819,
    48883, 48865, 48745, 48265, 15630, 48535, 48698, 48717,
], "uint16").reshape([1, 1, 4, 8]).astype("uint32") << np.uint32(16)).view("float32")
np.testing.assert_allclose((output.numpy().astype("uint32") << np.uint32(16)).view("float32"), expected, rtol=0.01, atol=0.0015)
