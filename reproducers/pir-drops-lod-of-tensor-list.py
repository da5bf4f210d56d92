# In PIR, the boxes of each level come without their LoD.
# distribute_fpn_proposals, output check, pir path, float64, cpu: MultiFpnRois0: LoD is [], expected
# [[0, 2]].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_proposals.py::TestDistributeFpnProposals::test[witness-pir-drops-lod-of-tensor-list]

import numpy as np
import paddle

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        fpn_rois = paddle.static.data("FpnRois", [6, 4], "float64")
        rois_num = paddle.static.data("RoisNum", [2], "int32")
        results = paddle.utils.flatten(paddle._C_ops.distribute_fpn_proposals(fpn_rois, rois_num, 2, 4, 3, 48, True))
        multi_fpn_rois0, multi_fpn_rois1, multi_fpn_rois2 = results[0], results[1], results[2]
        fetch = {
            "MultiFpnRois0": multi_fpn_rois0, "MultiFpnRois1": multi_fpn_rois1,
            "MultiFpnRois2": multi_fpn_rois2,
        }
    feed = {
        "FpnRois": np.array([
            213.56952789809606, 306.43713373395843, 436.43047210190394, 318.56286626604157,
            161.10298742106949, 293.8878734276337, 498.8970125789305, 336.1121265723663,
            244.49033200812192, 278.0, 425.5096679918781, 342.0, 306.43713373395843,
            291.4970698716673, 318.56286626604157, 388.5029301283327, 293.8878734276337,
            271.4833052801898, 336.1121265723663, 418.5166947198102, 278.0, 326.18629150101526,
            342.0, 348.81370849898474,
        ]).reshape([6, 4]),
        "RoisNum": np.array([2, 4], "int32"),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = [np.diff(level).tolist() for level in results["MultiFpnRois0"].lod()], [[0, 2]]
assert got == expected, f"got {got}, expected {expected}"
got, expected = [np.diff(level).tolist() for level in results["MultiFpnRois1"].lod()], [[1, 1]]
assert got == expected, f"got {got}, expected {expected}"
got, expected = [np.diff(level).tolist() for level in results["MultiFpnRois2"].lod()], [[1, 1]]
assert got == expected, f"got {got}, expected {expected}"
