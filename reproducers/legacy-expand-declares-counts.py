# The counts are declared as the shape of the result, without being multiplied by the sizes.
# expand, meta check, legacy path, float64, cpu: Out: declared shape [2, 3], but it returns [2, 6].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_repeating.py::TestLegacyExpand::test[witness-legacy-expand-declares-counts]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 2], "float64")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="expand", inputs={"X": [x]}, outputs={"Out": [out]},
            attrs={"expand_times": [2, 3]},
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {"X": np.array([[1.0, 2.0]])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
