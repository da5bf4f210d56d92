# Only the legacy forward kernel obeys decrease_axis. The backward pass raises, and the translated
# operator keeps the axis.
# strided_slice, grad check, eager path, float64, cpu: raised ValueError: (InvalidArgument) Input
# dimension size should be equal to 1, but received dimension size is 2. ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_slices.py::TestStridedSliceThatDropsAnAxis::test[witness-strided-slice-forgets-dropped-axis]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1.0, 2.0], [4.0, 3.0]]), stop_gradient=False)
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("strided_slice", {"Input": [input]}, results, {
    "axes": [0, 1], "starts": [1, 0], "ends": [2, 5], "strides": [1, 2],
    "infer_flags": [1, 1], "decrease_axis": [0],
})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
out.backward(paddle.to_tensor(np.array([1.0])))
print(input.grad)
