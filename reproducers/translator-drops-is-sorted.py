# The translated unique always sorts, and does not write Index.
# unique, output check, translated path, float64, cpu: wrong Out, against legacy.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_counting.py::TestUniqueUnsorted::test[witness-translator-drops-is-sorted]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [2], "float64")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        index = block.create_var(name="Index", dtype="int64")
        block.append_op(
            type="unique", inputs={"X": [x]}, outputs={"Out": [out], "Index": [index]},
            attrs={"is_sorted": False, "dtype": 3},
        )
        fetch = {"Out": out, "Index": index}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    feed = {"X": np.array([2.0, 1.0])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def for_comparison():
    paddle.enable_static()
    with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
        with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
            x = paddle.static.data("X", [2], "float64")
            block = program.global_block()
            out = block.create_var(name="Out", dtype="float64")
            index = block.create_var(name="Index", dtype="int64")
            block.append_op(
                type="unique", inputs={"X": [x]}, outputs={"Out": [out], "Index": [index]},
                attrs={"is_sorted": False, "dtype": 3},
            )
            fetch = {"Out": out, "Index": index}
        paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
        feed = {"X": np.array([2.0, 1.0])}
        executor = paddle.static.Executor(paddle.CPUPlace())
        results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    return {"Out": np.array(results["Out"]), "Index": np.array(results["Index"])}

other = for_comparison()  # legacy
expected = other["Out"]
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=0, atol=0)
got, expected = np.array(results["Index"]).shape, other["Index"].shape
assert got == expected, f"got {got}, expected {expected}"
got, expected = np.array(results["Index"]).dtype, other["Index"].dtype
assert got == expected, f"got {got}, expected {expected}"
