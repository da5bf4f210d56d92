# float64 is rounded to float32 first, so a value very near the middle of two float16 numbers can go
# to the wrong one.
# cast, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_cast.py::TestCastToFloat16::test[witness-cast-to-half-rounds-twice]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0004882821813226]))
out = paddle.cast(x, "float16")
expected = np.array([1.001], "float16").astype("float32")
np.testing.assert_allclose(out.numpy().astype("float32"), expected, rtol=0, atol=0)
