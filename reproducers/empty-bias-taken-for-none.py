# With no output features, it takes the empty bias for a missing one, and raises.
# fusion_seqconv_eltadd_relu, output check, eager path, float64, cpu: raised RuntimeError:
# (PermissionDenied) When bias is NULL, relu can not be true. [Hint: Expected relu == false, but ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_sequence_products.py::TestFusionSeqconvEltaddRelu::test[witness-empty-bias-taken-for-none]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5]).reshape([9, 1]))
x.get_tensor().set_recursive_sequence_lengths([[5, 1, 3]])
filter = paddle.to_tensor(np.zeros([1, 0], "float64"))
bias = paddle.to_tensor(np.zeros([1, 0], "float64"))
results = {
    "Out": [paddle.base.framework._create_tensor()],
    "ColMat": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("fusion_seqconv_eltadd_relu", {"X": [x], "Filter": [filter], "Bias": [bias]}, results, {"contextStart": 0, "contextLength": 1})
results = paddle.utils.flatten(list(results.values()))
