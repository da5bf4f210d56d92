# It declares no shape for the count of each image.
# generate_proposals_v2, meta check, legacy path, float64, cpu: RpnRoisNum: declared shape [], but
# it returns [2].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_proposals.py::TestGenerateProposals::test[witness-proposal-counts-are-not-declared]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    scores = paddle.static.data("Scores", [2, 1, 1, 1], "float64")
    bbox_deltas = paddle.static.data("BboxDeltas", [2, 4, 1, 1], "float64")
    im_shape = paddle.static.data("ImShape", [2, 2], "float64")
    anchors = paddle.static.data("Anchors", [1, 1, 1, 4], "float64")
    variances = paddle.static.data("Variances", [1, 1, 1, 4], "float64")
    block = program.global_block()
    rpn_rois = block.create_var(name="RpnRois", dtype="float64")
    rpn_roi_probs = block.create_var(name="RpnRoiProbs", dtype="float64")
    rpn_rois_num = block.create_var(name="RpnRoisNum", dtype="int32")
    block.append_op(
        type="generate_proposals_v2",
        inputs={
            "Scores": [scores], "BboxDeltas": [bbox_deltas], "ImShape": [im_shape],
            "Anchors": [anchors], "Variances": [variances],
        },
        outputs={"RpnRois": [rpn_rois], "RpnRoiProbs": [rpn_roi_probs], "RpnRoisNum": [rpn_rois_num]},
        attrs={
            "pre_nms_topN": 30, "post_nms_topN": 30, "nms_thresh": 0.375, "min_size": 2.5,
            "eta": 1.0,
        },
    )
    fetch = {"RpnRoisNum": rpn_rois_num}
paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
feed = {
    "Scores": np.array([[[[0.58]]], [[[0.72]]]]),
    "BboxDeltas": np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0]).reshape([2, 4, 1, 1]),
    "ImShape": np.array([[2.5, 6.0], [3.5, 8.0]]),
    "Anchors": np.array([[[[4.3, 6.6000000000000005, 6.7, 11.0]]]]),
    "Variances": np.array([[[[0.25, 0.3, 0.4, 0.2]]]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["RpnRoisNum"].shape), list(np.array(results["RpnRoisNum"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
