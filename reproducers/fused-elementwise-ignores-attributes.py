# The CPU kernel silently ignores fuse_activation and fused_output_scale.
# fused_elementwise_add, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_fused_arithmetic.py::TestFusedAdd::test[witness-fused-elementwise-ignores-attributes]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0]))
y = paddle.to_tensor(np.array([2.0]))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("fused_elementwise_add", {"X": [x], "Y": [y]}, results, {"fused_output_scale": 2.0})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
expected = np.array([6.0])
np.testing.assert_allclose(out.numpy(), expected, rtol=2.1e-07, atol=0)
