# The translated program ignores str_value, so a float64 constant is rounded to float32. The legacy
# executor keeps it.
# fill_constant, output check, translated path, float64, cpu: wrong Out, against legacy.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_full.py::TestFullExactly::test[witness-pir-constant-rounds-to-float32]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="fill_constant", inputs={}, outputs={"Out": [out]},
            attrs={"shape": [], "value": 0.1, "str_value": "0.1", "dtype": 6},
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    feed = {}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def for_comparison():
    paddle.enable_static()
    with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
        with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
            block = program.global_block()
            out = block.create_var(name="Out", dtype="float64")
            block.append_op(
                type="fill_constant", inputs={}, outputs={"Out": [out]},
                attrs={"shape": [], "value": 0.1, "str_value": "0.1", "dtype": 6},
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
