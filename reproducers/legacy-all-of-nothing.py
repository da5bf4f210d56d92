# With reduce_all, the legacy operator does not write its result for an empty input.
# reduce_any, output check, legacy path, bool, cpu: wrong Out. It shows only in some runs, so a run
# that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestAny::test[witness-legacy-all-of-nothing]

import contextlib
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [0], "bool")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="bool")
        block.append_op(
            type="reduce_any", inputs={"X": [x]}, outputs={"Out": [out]},
            attrs={"reduce_all": True},
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {"X": np.zeros([0], "bool")}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = np.array(False)
np.testing.assert_array_equal(np.array(results["Out"]), expected)
