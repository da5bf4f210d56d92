# The translated one_hot_v2 gives float32, whatever its dtype is.
# one_hot_v2, output check, translated path, int64, cpu: Out: dtype is float32, expected int64
# (against legacy).
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_ids.py::TestOneHotOfIntegers::test[witness-translator-drops-one-hot-dtype]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1], "int64")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="int64")
        block.append_op(
            type="one_hot_v2", inputs={"X": [x]}, outputs={"Out": [out]},
            attrs={"depth": 4, "dtype": 3},
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    feed = {"X": np.array([0])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def for_comparison():
    paddle.enable_static()
    with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
        with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
            x = paddle.static.data("X", [1], "int64")
            block = program.global_block()
            out = block.create_var(name="Out", dtype="int64")
            block.append_op(
                type="one_hot_v2", inputs={"X": [x]}, outputs={"Out": [out]},
                attrs={"depth": 4, "dtype": 3},
            )
            fetch = {"Out": out}
        paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
        feed = {"X": np.array([0])}
        executor = paddle.static.Executor(paddle.CPUPlace())
        results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    return {"Out": np.array(results["Out"])}

other = for_comparison()  # legacy
got, expected = np.array(results["Out"]).dtype, other["Out"].dtype
assert got == expected, f"got {got}, expected {expected}"
