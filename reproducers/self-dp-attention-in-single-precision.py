# A float64 input is computed in float32.
# self_dp_attention, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_attention.py::TestSelfDpAttention::test[zeros]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([
    -0.1, 0.7, -0.3, 0.7, 2.0, -0.4, 1.0, -0.4, 0.0, -2.0, 0.8, 1.0, -0.5, -0.7, -0.5, 0.2,
    -2.0, 0.0, 0.7, 0.3, 1.0, -1.0, -2.0, -0.3, -2.0, 0.8, 2.0, 0.9, -2.0, -1.0, 0.4, -1.0,
    -0.08, -1.0, 0.4, 1.0,
]).reshape([1, 2, 3, 2, 3]))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("self_dp_attention", {"X": [x]}, results, {"head_number": 2, "alpha": 0.5})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
expected = np.array([
    0.010383614468908921, -0.8701278714896361, -0.26182097991450914, -0.04024861383913508,
    -1.5195027723217298, 0.20020717819927925, -0.02079112425141311, -0.8597362919161955,
    -0.2763691913173261, -0.8066692605080976, 0.0133385210161954, 0.8388910504234147,
]).reshape([1, 2, 2, 3])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.2e-07, atol=2.7e-08)
