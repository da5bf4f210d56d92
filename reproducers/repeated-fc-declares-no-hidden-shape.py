# The legacy operator declares no shape for the hidden layers.
# fusion_repeated_fc_relu, meta check, legacy path, float64, cpu: ReluOut0: declared shape [], but
# it returns [1, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_linear.py::TestFusionRepeatedFcRelu::test[witness-repeated-fc-declares-no-hidden-shape]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1], "float64")
        w0 = paddle.static.data("W0", [1, 1], "float64")
        w1 = paddle.static.data("W1", [1, 1], "float64")
        bias0 = paddle.static.data("Bias0", [1, 1], "float64")
        bias1 = paddle.static.data("Bias1", [1, 1], "float64")
        block = program.global_block()
        relu_out0 = block.create_var(name="ReluOut0", dtype="float64")
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="fusion_repeated_fc_relu",
            inputs={"X": [x], "W": [w0, w1], "Bias": [bias0, bias1]},
            outputs={"ReluOut": [relu_out0], "Out": [out]}, attrs={},
        )
        fetch = {"ReluOut0": relu_out0}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "X": np.array([[1.0]]), "W0": np.array([[2.0]]), "W1": np.array([[4.0]]),
        "Bias0": np.array([[3.0]]), "Bias1": np.array([[0.5]]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["ReluOut0"].shape), list(np.array(results["ReluOut0"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
