# The int64 indices are declared int32. If k is an input, the declared size is that of the attribute
# k.
# top_k, meta check, legacy path, float64, cpu: Out: declared shape [1], but it returns [2].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_sorting.py::TestTopKV1WithKAsAnInput::test[witness-top-k-declares-wrongly]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [2], "float64")
    k = paddle.static.data("K", [1], "int32")
    block = program.global_block()
    out = block.create_var(name="Out", dtype="float64")
    indices = block.create_var(name="Indices", dtype="int64")
    block.append_op(
        type="top_k", inputs={"X": [x], "K": [k]},
        outputs={"Out": [out], "Indices": [indices]}, attrs={},
    )
    fetch = {"Out": out, "Indices": indices}
paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
feed = {"X": np.array([1.0, 2.0]), "K": np.array([2], "int32")}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
got, expected = list(fetch["Indices"].shape), list(np.array(results["Indices"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
got, expected = paddle.base.data_feeder.convert_dtype(fetch["Indices"].dtype), np.array(results["Indices"]).dtype.name
assert got == expected, f"got {got}, expected {expected}"
