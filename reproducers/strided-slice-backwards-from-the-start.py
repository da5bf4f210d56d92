# With a negative stride, an end of -1 is taken to lie before the first element, and not at the last
# one.
# strided_slice, output check, eager path, float64, cpu: Out: shape is [1], expected [0].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_slices.py::TestStridedSlice::test[witness-strided-slice-backwards-from-the-start]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([1.0]))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("strided_slice", {"Input": [input]}, results, {"axes": [0], "starts": [-2], "ends": [-1], "strides": [-1], "infer_flags": [1]})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
got, expected = out.numpy().shape, (0,)
assert got == expected, f"got {got}, expected {expected}"
