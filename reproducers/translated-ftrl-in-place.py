# A step that writes to its parameter, as those of a training program do, crashes the process when
# it is translated.
# ftrl, output check, translated path, float32, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_adagrad.py::TestFtrlInPlace::test[witness-translated-ftrl-in-place]

import contextlib
import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        param = paddle.static.data("Param", [1], "float32")
        grad = paddle.static.data("Grad", [1], "float32")
        learning_rate = paddle.static.data("LearningRate", [1], "float32")
        squared_accumulator = paddle.static.data("SquaredAccumulator", [1], "float32")
        linear_accumulator = paddle.static.data("LinearAccumulator", [1], "float32")
        block = program.global_block()
        squared_accum_out = block.create_var(name="SquaredAccumOut", dtype="float32")
        linear_accum_out = block.create_var(name="LinearAccumOut", dtype="float32")
        block.append_op(
            type="ftrl",
            inputs={
                "Param": [param], "Grad": [grad], "LearningRate": [learning_rate],
                "SquaredAccumulator": [squared_accumulator], "LinearAccumulator": [linear_accumulator],
            },
            outputs={
                "ParamOut": [param], "SquaredAccumOut": [squared_accum_out],
                "LinearAccumOut": [linear_accum_out],
            },
            attrs={"l1": 0.5, "l2": 0.25, "lr_power": -0.5},
        )
        param_new = param
        fetch = {
            "Param": param_new, "SquaredAccumOut": squared_accum_out,
            "LinearAccumOut": linear_accum_out,
        }
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    feed = {
        "Param": np.array([1.0], "float32"), "Grad": np.array([2.0], "float32"),
        "LearningRate": np.array([0.1], "float32"),
        "SquaredAccumulator": np.array([4.0], "float32"),
        "LinearAccumulator": np.array([3.0], "float32"),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Param"]), np.array(results["SquaredAccumOut"]), np.array(results["LinearAccumOut"]))
