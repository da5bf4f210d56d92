# The eager function raises an internal error for any input.
# lod_reset, output check, eager path, float64, cpu: raised RuntimeError: (PermissionDenied)
# InputVars is not supported in runtime InferVarType.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_sequences.py::TestLodReset::test[witness-legacy-eager-lod-reset]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0]).reshape([10, 1]))
x.get_tensor().set_recursive_sequence_lengths([[4, 1, 2, 3]])
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("lod_reset", {"X": [x]}, results, {"target_lod": [0, 7, 10]})
results = paddle.utils.flatten(list(results.values()))
