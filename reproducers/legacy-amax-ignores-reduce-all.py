# The legacy operator ignores reduce_all, which reduce_max and reduce_min obey.
# reduce_amax, output check, legacy path, float64, cpu: Out: shape is [1], expected [].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestAmax::test[witness-legacy-amax-ignores-reduce-all]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1], "float64")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="reduce_amax", inputs={"X": [x]}, outputs={"Out": [out]},
            attrs={"reduce_all": True},
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {"X": np.array([[1.0]])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["Out"]).shape, ()
assert got == expected, f"got {got}, expected {expected}"
