# If the last image keeps no box, the LoD lacks that image, and its count is read beyond the end of
# a list.
# collect_fpn_proposals, output check, eager path, float64, cpu: FpnRois: LoD is [[3]], expected
# [[3, 0]]. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_proposals.py::TestCollectFpnProposals::test[witness-collect-fpn-drops-last-images]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

multi_level_rois0 = paddle.to_tensor(np.array([
    -2.66, 0.19, -2.18, 2.44, -0.268, 0.255, 0.398, -1.47, -0.129, 0.797, 0.295, -0.786,
    0.689, -0.568, -0.636, 0.518, -1.15, -0.205, -0.809, 0.684,
]).reshape([5, 4]))
multi_level_rois1 = paddle.to_tensor(np.array([
    0.866, -0.311, -0.168, -0.0772, -0.662, 0.119, 0.431, -0.252, 0.183, -1.42, 0.339,
    -0.608, -0.453, -0.583, 0.533, 0.0959, -0.0145, -0.145, -0.297, -0.82, 1.45, 0.26,
    0.699, -0.169, -0.408, 0.58, -0.196, 1.03,
]).reshape([7, 4]))
multi_level_scores0 = paddle.to_tensor(np.array([[0.325], [1.37], [-0.124], [-0.27], [-0.989]]))
multi_level_scores1 = paddle.to_tensor(np.array([-0.435, -1.24, 0.637, -0.646, 0.0297, -0.454, -1.67]).reshape([7, 1]))
multi_level_ro_is_num0 = paddle.to_tensor(np.array([2, 3], "int32"))
multi_level_ro_is_num1 = paddle.to_tensor(np.array([4, 3], "int32"))
results = paddle.utils.flatten(paddle._C_ops.collect_fpn_proposals([multi_level_rois0, multi_level_rois1], [multi_level_scores0, multi_level_scores1], [multi_level_ro_is_num0, multi_level_ro_is_num1], 3))
fpn_rois, rois_num = results[0], results[1]
got, expected = [np.diff(level).tolist() for level in fpn_rois.get_tensor().lod()], [[3, 0]]
assert got == expected, f"got {got}, expected {expected}"
expected = np.array([3, 0], "int32")
np.testing.assert_array_equal(rois_num.numpy(), expected)
