# A legacy program that leaves out the optional output residual_out dies with a segmentation fault.
# fused_bias_residual_layernorm, output check, translated path, float32, cpu: the process dies or
# hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_fused_normalisation.py::TestFusedBiasResidualLayernorm::test[without-residual]

import contextlib
import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [1, 1], "float32")
        norm_weight = paddle.static.data("norm_weight", [1], "float32")
        block = program.global_block()
        out = block.create_var(name="out", dtype="float32")
        mean = block.create_var(name="mean", dtype="float32")
        variance = block.create_var(name="variance", dtype="float32")
        block.append_op(
            type="fused_bias_residual_layernorm", inputs={"x": [x], "norm_weight": [norm_weight]},
            outputs={"out": [out], "mean": [mean], "variance": [variance]},
            attrs={
                "epsilon": 0.0009765625, "begin_norm_axis": 1, "quant_scale": -1.0,
                "quant_round_type": 0, "quant_max_bound": 0.0, "quant_min_bound": 0.0,
                "residual_alpha": 0.5,
            },
        )
        fetch = {"out": out, "mean": mean, "variance": variance}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    feed = {"x": np.array([[1.0]], "float32"), "norm_weight": np.array([2.0], "float32")}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["out"]), np.array(results["mean"]), np.array(results["variance"]))
