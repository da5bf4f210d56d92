# With no anchors, the counts are one int64 without axes, and no image gets its row of zeros. The
# first version of the operator dies.
# generate_proposals, output check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_proposals.py::TestLegacyGenerateProposals::test[witness-proposals-without-anchors]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
scores = paddle.to_tensor(np.zeros([2, 1, 1, 0], "float64"))
bbox_deltas = paddle.to_tensor(np.zeros([2, 4, 1, 0], "float64"))
im_info = paddle.to_tensor(np.array([[2.0, 4.0], [0.5, 5.0]]))
anchors = paddle.to_tensor(np.zeros([1, 0, 1, 4], "float64"))
variances = paddle.to_tensor(np.zeros([1, 0, 1, 4], "float64"))
results = {
    "RpnRois": [paddle.base.framework._create_tensor()],
    "RpnRoiProbs": [paddle.base.framework._create_tensor()],
    "RpnRoisNum": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("generate_proposals", {
    "Scores": [scores], "BboxDeltas": [bbox_deltas], "ImInfo": [im_info],
    "Anchors": [anchors], "Variances": [variances],
}, results, {
    "pre_nms_topN": 30, "post_nms_topN": 30, "nms_thresh": 0.375, "min_size": 2.5,
    "eta": 1.0,
})
results = paddle.utils.flatten(list(results.values()))
