# It subtracts tanh(x) from x, and so loses digits near zero. Below 1e-3, float32 keeps none.
# tanh_shrink, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_activations.py::TestTanhShrink::test[witness-tanhshrink-cancels-near-zero]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([0.1], "float32"))
out = paddle._C_ops.tanh_shrink(x)
expected = np.array([0.00033200538], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-05, atol=0)
