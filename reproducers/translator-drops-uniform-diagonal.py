# The translator drops diag_num, diag_step and diag_val, so the diagonal is random too.
# uniform_random, output check, translated path, float32, cpu: wrong Out, against legacy.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/random/test_continuous.py::TestUniform::test_diagonal

import contextlib
import numpy as np
import paddle

paddle.seed(1216893695)
paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float32")
        block.append_op(
            type="uniform_random", inputs={}, outputs={"Out": [out]},
            attrs={
                "shape": [4, 5], "dtype": 5, "min": -2.0, "max": 3.0, "diag_num": 3, "diag_step": 5,
                "diag_val": 7.0,
            },
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    feed = {}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def for_comparison():
    paddle.seed(1216893695)
    paddle.enable_static()
    with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
        with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
            block = program.global_block()
            out = block.create_var(name="Out", dtype="float32")
            block.append_op(
                type="uniform_random", inputs={}, outputs={"Out": [out]},
                attrs={
                    "shape": [4, 5], "dtype": 5, "min": -2.0, "max": 3.0, "diag_num": 3, "diag_step": 5,
                    "diag_val": 7.0,
                },
            )
            fetch = {"Out": out}
        paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
        feed = {}
        executor = paddle.static.Executor(paddle.CPUPlace())
        results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    return {"Out": np.array(results["Out"])}

other = for_comparison()  # legacy
expected = other["Out"]
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=0, atol=0)
