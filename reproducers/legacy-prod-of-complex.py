# The legacy operator picks the prod_infer kernel, which has no complex form.
# reduce_prod, output check, legacy path, complex128, cpu: raised NotImplementedError:
# (Unimplemented) There are no kernels which are registered in the reduce_prod operator. ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_reductions.py::TestProd::test[witness-legacy-prod-of-complex]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1], "complex128")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="complex128")
        block.append_op(
            type="reduce_prod", inputs={"X": [x]}, outputs={"Out": [out]},
            attrs={"dim": [0], "keep_dim": False},
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {"X": np.array([1+4j])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
