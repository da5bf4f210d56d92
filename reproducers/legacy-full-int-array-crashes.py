# The operator has a legacy definition, but a legacy program that holds it crashes.
# full_int_array, output check, legacy path, int32, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_full.py::TestFullIntArray::test[witness-legacy-full-int-array-crashes]

import contextlib
import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        block = program.global_block()
        out = block.create_var(name="out", dtype="int32")
        block.append_op(
            type="full_int_array", inputs={}, outputs={"out": [out]},
            attrs={"dtype": 2, "value": [3, -1, 0]},
        )
        fetch = {"out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["out"]))
