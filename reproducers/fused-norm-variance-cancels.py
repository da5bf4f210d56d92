# The variance is the mean square less the square of the mean, in float32. It loses its digits where
# the mean is large beside the spread.
# fused_bias_residual_layernorm, output check, eager path, float32, cpu: wrong out and variance.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_fused_normalisation.py::TestFusedBiasResidualLayernorm::test[witness-fused-norm-variance-cancels]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[100.0, 100.1]], "float32"))
norm_weight = paddle.to_tensor(np.array([1.0, 2.0], "float32"))
results = paddle.utils.flatten(paddle._C_ops.fused_bias_residual_layernorm(x, None, None, norm_weight, None, 0.0009765625, 0.5, 1, -1.0, 0, 0.0, 0.0))
out, variance = results[0], results[3]
expected = np.array([[-0.8479947, 1.6959894]], "float32")
np.testing.assert_allclose(out.numpy(), expected, rtol=1.6e-05, atol=3.6e-06)
expected = np.array([16.960152], "float32")
np.testing.assert_allclose(variance.numpy(), expected, rtol=2.1e-05, atol=0)
