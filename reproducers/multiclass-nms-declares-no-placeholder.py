# When nothing is found it returns a single -1, which does not have the declared six columns.
# multiclass_nms, meta check, legacy path, float64, cpu: Out: declared shape [-1, 6], but it returns
# [1, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_nms.py::TestMulticlassNms::test[witness-multiclass-nms-declares-no-placeholder]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        bboxes = paddle.static.data("BBoxes", [1, 1, 4], "float64")
        scores = paddle.static.data("Scores", [1, 1, 1], "float64")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="multiclass_nms", inputs={"BBoxes": [bboxes], "Scores": [scores]},
            outputs={"Out": [out]},
            attrs={"score_threshold": 0.125, "nms_top_k": -1, "keep_top_k": -1, "nms_threshold": 0.25},
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {"BBoxes": np.array([[[4.4, 4.3, 9.6, 6.7]]]), "Scores": np.array([[[0.6]]])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["Out"].shape), list(np.array(results["Out"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
