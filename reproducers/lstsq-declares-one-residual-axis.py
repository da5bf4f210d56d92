# It declares one axis for the residuals of a batch, which have two.
# lstsq, meta check, legacy path, float64, cpu: Residuals: declared shape [-1], but it returns [2,
# 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_solvers.py::TestLstsq::test[zeros]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [2, 2, 1], "float64")
        y = paddle.static.data("Y", [2, 2, 1], "float64")
        block = program.global_block()
        solution = block.create_var(name="Solution", dtype="float64")
        residuals = block.create_var(name="Residuals", dtype="float64")
        rank = block.create_var(name="Rank", dtype="int32")
        singular_values = block.create_var(name="SingularValues", dtype="float64")
        block.append_op(
            type="lstsq", inputs={"X": [x], "Y": [y]},
            outputs={
                "Solution": [solution], "Residuals": [residuals], "Rank": [rank],
                "SingularValues": [singular_values],
            },
            attrs={"driver": "gelsd", "rcond": 0.0009765625},
        )
        fetch = {"Residuals": residuals}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "X": np.array([0.44721359549995787, 0.8944271909999157, 0.8, 0.6]).reshape([2, 2, 1]),
        "Y": np.array([[[0.5], [5.0]], [[1.5], [7.0]]]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Residuals"].shape), list(np.array(results["Residuals"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
