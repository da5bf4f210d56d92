# The translator to PIR asks for an input that the legacy operator does not have.
# merged_adam, output check, translated path, float64, cpu: raised ValueError: (InvalidArgument)
# Input beta1 not found when parsing op merged_adam [Hint: Expected ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_adam.py::TestMergedAdam::test[witness-translator-asks-for-wrong-input]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        param0 = paddle.static.data("Param0", [], "float64")
        grad0 = paddle.static.data("Grad0", [], "float64")
        learning_rate0 = paddle.static.data("LearningRate0", [1], "float64")
        moment10 = paddle.static.data("Moment10", [], "float64")
        moment20 = paddle.static.data("Moment20", [], "float64")
        beta1_pow0 = paddle.static.data("Beta1Pow0", [1], "float64")
        beta2_pow0 = paddle.static.data("Beta2Pow0", [1], "float64")
        block = program.global_block()
        block.append_op(
            type="merged_adam",
            inputs={
                "Param": [param0], "Grad": [grad0], "LearningRate": [learning_rate0],
                "Moment1": [moment10], "Moment2": [moment20], "Beta1Pow": [beta1_pow0],
                "Beta2Pow": [beta2_pow0],
            },
            outputs={
                "ParamOut": [param0], "Moment1Out": [moment10], "Moment2Out": [moment20],
                "Beta1PowOut": [beta1_pow0], "Beta2PowOut": [beta2_pow0],
            },
            attrs={"beta1": 0.875, "beta2": 0.96875, "epsilon": 0.015625},
        )
        param0_new = param0
        fetch = {"Param0": param0_new}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    feed = {
        "Param0": np.array(1.0), "Grad0": np.array(2.0), "LearningRate0": np.array([0.125]),
        "Moment10": np.array(4.0), "Moment20": np.array(3.0),
        "Beta1Pow0": np.array([0.669921875]), "Beta2Pow0": np.array([0.909149169921875]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Param0"]))
