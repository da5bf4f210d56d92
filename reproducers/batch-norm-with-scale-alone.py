# In inference, the legacy operator reads a scale or a bias that is absent.
# batch_norm, output check, legacy path, float64, cpu: raised RuntimeError: Unimplemented error.
# Invalid dimension to be accessed. Now only supports access to dimension 0 ... It shows only in
# some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestBatchNorm::test[witness-batch-norm-with-scale-alone]

import contextlib
import numpy as np
import paddle

paddle.seed(314897853)
paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1], "float64")
        mean = paddle.static.data("Mean", [1], "float64")
        variance = paddle.static.data("Variance", [1], "float64")
        block = program.global_block()
        y = block.create_var(name="Y", dtype="float64")
        saved_mean_unstated0 = block.create_var(name="SavedMean.unstated0")
        saved_variance_unstated0 = block.create_var(name="SavedVariance.unstated0")
        reserve_space_unstated0 = block.create_var(name="ReserveSpace.unstated0")
        block.append_op(
            type="batch_norm", inputs={"X": [x], "Mean": [mean], "Variance": [variance]},
            outputs={
                "Y": [y], "MeanOut": [mean], "VarianceOut": [variance],
                "SavedMean": [saved_mean_unstated0], "SavedVariance": [saved_variance_unstated0],
                "ReserveSpace": [reserve_space_unstated0],
            },
            attrs={"epsilon": 0.0009765625, "momentum": 0.75, "is_test": True},
        )
        fetch = {"Y": y}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {"X": np.array([[1.0]]), "Mean": np.array([2.0]), "Variance": np.array([0.9])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
print(np.array(results["Y"]))
