# With the starts in a tensor, PIR takes each start for the last element, and refuses an end before
# that.
# slice, output check, pir path, float64, cpu: raised ValueError: (InvalidArgument) When step > 0,
# end should be greater than start, but received end = 7, start = ... The attribute starts is passed
# as a tensor.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_slices.py::TestSlice::test[witness-pir-slice-with-tensor-starts]

import numpy as np
import paddle

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        input = paddle.static.data("Input", [10, 1], "float64")
        out = paddle._C_ops.slice(input, [0, 1], paddle.assign(paddle._C_ops.full_int_array([0, -5], paddle.pir.core.convert_np_dtype_to_dtype_("int64"), paddle.CPUPlace())), [7, 100], [], [])
        fetch = {"Out": out}
    feed = {
        "Input": np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0]).reshape([10, 1]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
