# The result is declared in the shape of the input, though its axes are in the new order.
# transfer_layout, meta check, legacy path, float64, cpu: Out: declared shape [1, 1, 2, 1], but it
# returns [1, 2, 1, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_transpose.py::TestTransferLayout::test[witness-transfer-layout-declares-old-order]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1, 2, 1], "float64")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="transfer_layout", inputs={"X": [x]}, outputs={"Out": [out]},
            attrs={"src_layout": 2, "dst_layout": 1},
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {"X": np.array([[[[1.0], [2.0]]]])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
