# Without its optional output Residuals, the legacy operator kills the process.
# lstsq, output check, legacy path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_solvers.py::TestLstsq::test[witness-lstsq-of-empty-input]

import contextlib
import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [0, 1, 1], "float64")
        y = paddle.static.data("Y", [0, 1, 1], "float64")
        block = program.global_block()
        solution = block.create_var(name="Solution", dtype="float64")
        rank = block.create_var(name="Rank", dtype="int32")
        singular_values = block.create_var(name="SingularValues", dtype="float64")
        block.append_op(
            type="lstsq", inputs={"X": [x], "Y": [y]},
            outputs={"Solution": [solution], "Rank": [rank], "SingularValues": [singular_values]},
            attrs={"driver": "gelsd", "rcond": 0.0009765625},
        )
        fetch = {"Solution": solution, "Rank": rank, "SingularValues": singular_values}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {"X": np.zeros([0, 1, 1], "float64"), "Y": np.zeros([0, 1, 1], "float64")}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Solution"]), np.array(results["Rank"]), np.array(results["SingularValues"]))
