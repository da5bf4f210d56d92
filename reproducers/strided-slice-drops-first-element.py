# With a negative stride, an end before the first element leaves that element out. NumPy and 3.3.1
# include it.
# strided_slice, output check, eager path, float64, cpu: Out: shape is [0], expected [1].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_slices.py::TestStridedSlice::test[witness-strided-slice-drops-first-element]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([1.0]))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("strided_slice", {"Input": [input]}, results, {
    "axes": [0], "starts": [100], "ends": [-100], "strides": [-2], "infer_flags": [1, 1],
})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
got, expected = out.numpy().shape, (1,)
assert got == expected, f"got {got}, expected {expected}"
