# The shapes and dtypes of the outputs are not inferred.
# coalesce_tensor, meta check, pir path, float64, cpu: FusedOutput: declared shape [0], but it
# returns [1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_copies.py::TestCoalesceTensor::test[witness-coalesced-outputs-are-not-inferred]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input0 = paddle.static.data("Input0", [1, 1], "float64")
    fused_output = paddle.utils.flatten(paddle._C_ops.coalesce_tensor([input0], paddle.pir.core.convert_np_dtype_to_dtype_("float64"), True, False, False, 0.0, False, -1, -1, [], []))[1]
    fetch = {"FusedOutput": fused_output}
feed = {"Input0": np.array([[1.0]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["FusedOutput"].shape), list(np.array(results["FusedOutput"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
got, expected = paddle.base.data_feeder.convert_dtype(fetch["FusedOutput"].dtype), np.array(results["FusedOutput"]).dtype.name
assert got == expected, f"got {got}, expected {expected}"
