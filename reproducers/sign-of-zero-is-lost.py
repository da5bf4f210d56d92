# It treats -0.0 as 0.0.
# api.deg2rad, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_trigonometry.py::TestDeg2Rad::test[witness-sign-of-zero-is-lost]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-0.0]))
out = paddle.deg2rad(x=x)
expected = np.array([-0.0])
got = out.numpy()
wrong = np.asarray((expected == 0) & np.signbit(expected.real) & ~np.signbit(got.real))
assert not wrong.any(), f"got {got[wrong]}, expected {expected[wrong]}"
