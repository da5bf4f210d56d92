# It declares a fixed number of boxes, whatever it keeps. Unknown is -1.
# collect_fpn_proposals, meta check, pir path, float64, cpu: FpnRois: declared shape [8, 4], but it
# returns [5, 4].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_proposals.py::TestCollectFpnProposals::test[witness-declares-a-count-that-depends-on-values]

import numpy as np
import paddle

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        multi_level_rois0 = paddle.static.data("MultiLevelRois0", [-1, 4], "float64")
        multi_level_scores0 = paddle.static.data("MultiLevelScores0", [-1, 1], "float64")
        fpn_rois = paddle.utils.flatten(paddle._C_ops.collect_fpn_proposals([multi_level_rois0], [multi_level_scores0], None, 8))[0]
        fetch = {"FpnRois": fpn_rois}
    feed = {
        "MultiLevelRois0": paddle.base.create_lod_tensor(np.array([
            2.2, 1.3, -0.44, -0.9, -1.1, -1.4, -0.39, 0.58, 0.78, -0.57, 0.41, 0.69, -1.7, 0.18,
            0.66, 0.3, 1.0, 0.29, -0.012, -0.27,
        ]).reshape([5, 4]), [[2, 3]], paddle.CPUPlace()),
        "MultiLevelScores0": paddle.base.create_lod_tensor(np.array([[-0.1], [-1.6], [0.53], [-1.5], [-0.22]]), [[2, 3]], paddle.CPUPlace()),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
got, expected = list(fetch["FpnRois"].shape), list(np.array(results["FpnRois"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
