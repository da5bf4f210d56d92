# The kernel ignores allow_out_of_range, and refuses an id beyond the depth all the same.
# one_hot_v2, output check, eager path, int64, cpu: raised ValueError: (InvalidArgument) Illegal
# index value, Input(input) value should be less than Input(depth), but ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_ids.py::TestOneHotOfIntegers::test[witness-one-hot-ignores-allow-out-of-range]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([1]))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("one_hot_v2", {"X": [x]}, results, {"depth": 1, "allow_out_of_range": True, "dtype": 3})
results = paddle.utils.flatten(list(results.values()))
