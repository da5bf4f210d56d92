# In float64, decoding reads a list of four float32 variances as float64, and so beyond its end.
# box_coder, output check, eager path, float64, cpu: wrong OutputBox. It shows only in some runs, so
# a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_boxes.py::TestBoxDecoding::test[witness-box-coder-float64-variances]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

prior_box = paddle.to_tensor(np.array([[4.4, 4.3, 9.6, 6.7]]))
target_box = paddle.to_tensor(np.array([[[0.5, 5.0, 1.5, 7.0]]]))
output_box = paddle._C_ops.box_coder(prior_box, None, target_box, "decode_center_size", True, 0, [0.125, 0.25, 0.5, 0.75])
expected = np.array([[[1.8208, -220.18, 12.8292, 237.18]]])
got = output_box.numpy()
wrong = np.asarray(~np.isclose(got, expected, rtol=0, atol=np.array([
    1.8017727272727274e-05, 2.3155190618138566e+24, 0.0001191949309177295,
    2.3155190618138566e+24,
]).reshape([1, 1, 4]), equal_nan=True))
assert not wrong.any(), f"got {got[wrong]}, expected {expected[wrong]}"
