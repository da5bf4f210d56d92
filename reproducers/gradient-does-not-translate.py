# The gradient operator cannot be translated to PIR.
# set_value, grad check, translated path, float64, cpu: raised ValueError: (InvalidArgument)
# [set_value][ValueTensor] should only have 1 variable, but got 0 [Hint: Expected ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_set_value.py::TestSetValue::test[witness-gradient-does-not-translate]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        input = paddle.static.data("Input", [1, 1], "float64")
        input.stop_gradient = False
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="set_value", inputs={"Input": [input]}, outputs={"Out": [out]},
            attrs={
                "dtype": 6, "values": [3.0], "shape": [1], "axes": [0, 1], "starts": [1, -5],
                "ends": [8, 100], "steps": [3, 1], "decrease_axes": [], "none_axes": [],
            },
        )
        out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
        gradients = paddle.static.gradients([out], [input], [out_cotangent]) or [None]
        fetch = {"Out": out, "gradient of Input": gradients[0]}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    feed = {"Input": np.array([[1.0]]), "Out.cotangent": np.array([[1.0]])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of Input", np.zeros([1, 1], "float64"))))
