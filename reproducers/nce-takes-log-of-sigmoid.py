# The sigmoid of a very negative logit becomes 0 before its logarithm is taken. So a finite cost is
# infinite, and an infinite sample weight gives NaN.
# nce, output check, eager path, float64, cpu: wrong Cost.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_many_classes.py::TestNce::test[witness-nce-takes-log-of-sigmoid]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1000.0]]))
label = paddle.to_tensor(np.array([[1]]))
weight = paddle.to_tensor(np.array([[-1.0], [-1000.0], [900.0], [-0.3]]))
results = {
    "Cost": [paddle.base.framework._create_tensor()],
    "SampleLogits": [paddle.base.framework._create_tensor()],
    "SampleLabels": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("nce", {"Input": [input], "Label": [label], "Weight": [weight]}, results, {"num_total_classes": 4, "custom_neg_classes": [0, 3], "num_neg_samples": 2})
results = paddle.utils.flatten(list(results.values()))
cost = results[0]
expected = np.array([[999999.0]])
np.testing.assert_allclose(cost.numpy(), expected, rtol=9.7e-06, atol=0)
