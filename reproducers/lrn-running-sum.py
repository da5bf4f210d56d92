# It keeps a running sum of squares along the channels, so a large, infinite or NaN value spoils the
# windows after its own.
# lrn, output check, eager path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_local_and_spectral_norm.py::TestLrn::test[witness-lrn-running-sum]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-0.2, 2000.0, -800.0, -0.9, -0.06, -0.2], "float32").reshape([1, 6, 1, 1]))
results = {
    "Out": [paddle.base.framework._create_tensor()],
    "MidOut": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("lrn", {"X": [x]}, results, {"n": 5, "k": 2.0, "alpha": 0.25, "beta": 0.75, "data_format": "NCHW"})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
expected = np.array([
    -5.6583e-06, 0.056582987, -0.022633195, -2.5462345e-05, -7.499922e-06, -0.11021357,
], "float32").reshape([1, 6, 1, 1])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.1e-05, atol=1.1e-07)
