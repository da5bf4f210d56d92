# The translated fill_constant_batch_size_like ignores str_value, and fills the result with value.
# fill_constant_batch_size_like, output check, translated path, float64, cpu: wrong Out, against
# legacy.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_full.py::TestFullBatchSizeLikeFromText::test[witness-translator-drops-text-value]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        input = paddle.static.data("Input", [1, 1], "float64")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="fill_constant_batch_size_like", inputs={"Input": [input]},
            outputs={"Out": [out]},
            attrs={"dtype": 6, "shape": [-1, 4], "value": 1.0, "str_value": "0.1"},
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    feed = {"Input": np.array([[1.0]])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def for_comparison():
    paddle.enable_static()
    with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
        with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
            input = paddle.static.data("Input", [1, 1], "float64")
            block = program.global_block()
            out = block.create_var(name="Out", dtype="float64")
            block.append_op(
                type="fill_constant_batch_size_like", inputs={"Input": [input]},
                outputs={"Out": [out]},
                attrs={"dtype": 6, "shape": [-1, 4], "value": 1.0, "str_value": "0.1"},
            )
            fetch = {"Out": out}
        paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
        feed = {"Input": np.array([[1.0]])}
        executor = paddle.static.Executor(paddle.CPUPlace())
        results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    return {"Out": np.array(results["Out"])}

other = for_comparison()  # legacy
expected = other["Out"]
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=0, atol=0)
