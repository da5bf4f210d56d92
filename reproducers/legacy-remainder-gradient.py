# The legacy graph builds a remainder_grad operator that can be neither run nor translated. PIR and
# eager have the gradient.
# elementwise_mod, grad check, legacy path, float64, cpu: raised NotImplementedError:
# (Unimplemented) There are no kernels which are registered in the remainder_grad ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_whole_quotients.py::TestRemainder::test[witness-legacy-remainder-gradient]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [], "float64")
        y = paddle.static.data("Y", [], "float64")
        x.stop_gradient = False
        y.stop_gradient = False
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="elementwise_mod", inputs={"X": [x], "Y": [y]}, outputs={"Out": [out]}, attrs={},
        )
        out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
        gradients = paddle.static.gradients([out], [x, y], [out_cotangent]) or [None]
        fetch = {"Out": out, "gradient of X": gradients[0], "gradient of Y": gradients[1]}
        fetch = {name: each for name, each in fetch.items() if each is not None}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {"X": np.array(1.0), "Y": np.array(2.0), "Out.cotangent": np.array(1.0)}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of X", np.zeros([], "float64"))), np.array(results.get("gradient of Y", np.zeros([], "float64"))))
