# With multi_precision, a step ends the process once compression has begun.
# dgc_momentum, output check, legacy path, float32, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_sgd.py::TestDgcMomentum::test[witness-dgc-momentum-compression-with-master]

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
        velocity = paddle.static.data("Velocity", [1], "float32")
        current_step = paddle.static.data("current_step", [1], "float32")
        nranks = paddle.static.data("nranks", [1], "float32")
        master_param = paddle.static.data("MasterParam", [1], "float32")
        block = program.global_block()
        block.append_op(
            type="dgc_momentum",
            inputs={
                "Param": [param], "Grad": [grad], "LearningRate": [learning_rate],
                "Velocity": [velocity], "current_step": [current_step], "nranks": [nranks],
                "MasterParam": [master_param],
            },
            outputs={"ParamOut": [param], "VelocityOut": [velocity], "Grad_out": [grad]},
            attrs={"mu": 0.75, "rampup_begin_step": 5.0, "multi_precision": True},
        )
        param_new = param
        velocity_new = velocity
        grad_new = grad
        fetch = {"Param": param_new, "Velocity": velocity_new, "Grad": grad_new}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "Param": np.array([1.0], "float32"), "Grad": np.array([2.0], "float32"),
        "LearningRate": np.array([0.1], "float32"), "Velocity": np.array([4.0], "float32"),
        "current_step": np.array([5.0], "float32"), "nranks": np.array([4.0], "float32"),
        "MasterParam": np.array([2.0], "float32"),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Param"]), np.array(results["Velocity"]), np.array(results["Grad"]))
