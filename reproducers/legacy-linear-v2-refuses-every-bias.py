# The legacy operator refuses a bias of the right length, so it cannot be built.
# linear_v2, output check, legacy path, float64, cpu: raised ValueError: (InvalidArgument) Bias must
# be equal (or can be broadcasted) to the last dimension of weight ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_linear.py::TestLinearV2::test[witness-legacy-linear-v2-refuses-every-bias]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        input = paddle.static.data("input", [1, 1], "float64")
        weight = paddle.static.data("weight", [1, 1], "float64")
        bias = paddle.static.data("bias", [1], "float64")
        block = program.global_block()
        out = block.create_var(name="out", dtype="float64")
        block.append_op(
            type="linear_v2", inputs={"input": [input], "weight": [weight], "bias": [bias]},
            outputs={"out": [out]}, attrs={"transpose_weight": False},
        )
        fetch = {"out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {"input": np.array([[1.0]]), "weight": np.array([[2.0]]), "bias": np.array([4.0])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["out"]))
