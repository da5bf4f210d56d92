# The weighted sum is cut off, and not rounded. It may lie just below a whole number, so an image of
# nines gets eights.
# bilinear_interp, output check, eager path, int32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_interpolation.py::TestFirstBilinear::test[witness-integer-interpolation-truncates]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[9]]]], "int32"))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("bilinear_interp", {"X": [x]}, results, {"interp_method": "bilinear", "out_h": 9, "out_w": 3, "align_corners": False})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
expected = np.full([1, 1, 9, 3], 9, "int32")
np.testing.assert_array_equal(out.numpy(), expected)
