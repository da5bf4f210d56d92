# If the step is not centred, MeanGrad should stay as it is. In the translated program it comes back
# as one uninitialised number.
# rmsprop, output check, translated path, float64, cpu: MeanGrad: shape is [], expected [1] (against
# legacy).
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_adagrad.py::TestRmsProp::test[witness-translated-rmsprop-loses-mean-gradient]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        param = paddle.static.data("Param", [1], "float64")
        grad = paddle.static.data("Grad", [1], "float64")
        learning_rate = paddle.static.data("LearningRate", [1], "float64")
        moment = paddle.static.data("Moment", [1], "float64")
        mean_square = paddle.static.data("MeanSquare", [1], "float64")
        mean_grad = paddle.static.data("MeanGrad", [1], "float64")
        block = program.global_block()
        block.append_op(
            type="rmsprop",
            inputs={
                "Param": [param], "Grad": [grad], "LearningRate": [learning_rate], "Moment": [moment],
                "MeanSquare": [mean_square], "MeanGrad": [mean_grad],
            },
            outputs={
                "ParamOut": [param], "MomentOut": [moment], "MeanSquareOut": [mean_square],
                "MeanGradOut": [mean_grad],
            },
            attrs={"decay": 0.75, "momentum": 0.5, "epsilon": 0.015625},
        )
        mean_grad_new = mean_grad
        fetch = {"MeanGrad": mean_grad_new}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    feed = {
        "Param": np.array([1.0]), "Grad": np.array([2.0]), "LearningRate": np.array([0.1]),
        "Moment": np.array([4.0]), "MeanSquare": np.array([3.0]), "MeanGrad": np.array([0.2]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def for_comparison():
    paddle.enable_static()
    with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
        with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
            param = paddle.static.data("Param", [1], "float64")
            grad = paddle.static.data("Grad", [1], "float64")
            learning_rate = paddle.static.data("LearningRate", [1], "float64")
            moment = paddle.static.data("Moment", [1], "float64")
            mean_square = paddle.static.data("MeanSquare", [1], "float64")
            mean_grad = paddle.static.data("MeanGrad", [1], "float64")
            block = program.global_block()
            block.append_op(
                type="rmsprop",
                inputs={
                    "Param": [param], "Grad": [grad], "LearningRate": [learning_rate], "Moment": [moment],
                    "MeanSquare": [mean_square], "MeanGrad": [mean_grad],
                },
                outputs={
                    "ParamOut": [param], "MomentOut": [moment], "MeanSquareOut": [mean_square],
                    "MeanGradOut": [mean_grad],
                },
                attrs={"decay": 0.75, "momentum": 0.5, "epsilon": 0.015625},
            )
            mean_grad_new = mean_grad
            fetch = {"MeanGrad": mean_grad_new}
        paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
        feed = {
            "Param": np.array([1.0]), "Grad": np.array([2.0]), "LearningRate": np.array([0.1]),
            "Moment": np.array([4.0]), "MeanSquare": np.array([3.0]), "MeanGrad": np.array([0.2]),
        }
        executor = paddle.static.Executor(paddle.CPUPlace())
        results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    return {"MeanGrad": np.array(results["MeanGrad"])}

other = for_comparison()  # legacy
got, expected = np.array(results["MeanGrad"]).shape, other["MeanGrad"].shape
assert got == expected, f"got {got}, expected {expected}"
