# Without a residual, the bias is silently left out.
# fused_rms_norm_quant, output check, eager path, float32, cpu: wrong out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_fused_normalisation.py::TestFusedRmsNormQuant::test[without-residual]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[1.0]], "float32"))
bias = paddle.to_tensor(np.array([2.0], "float32"))
norm_weight = paddle.to_tensor(np.array([4.0], "float32"))
out = paddle.utils.flatten(paddle._C_ops.fused_rms_norm_quant(x, bias, None, norm_weight, None, 0.0009765625, 1, -1.0, 0, 0.0, 0.0))[0]
expected = np.array([[3.999783]], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-05, atol=0)
