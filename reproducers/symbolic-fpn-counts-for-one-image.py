# The symbolic shape of each level's counts is [1]. There is a count for each image.
# distribute_fpn_proposals, symbolic check, pir path, float64, cpu: MultiLevelRoIsNum0: inferred
# [1], but it is [2]. Paddle infers its symbolic shapes.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_proposals.py::TestDistributeFpnProposals::test[witness-symbolic-fpn-counts-for-one-image]

import os
import re
import tempfile
import numpy as np
import paddle

def formulas(value, part="shape"):
    """What Paddle infers. Python can read that only in the log of a comparison that has failed."""
    inferred, stderr = analysis.get_shape_or_data_for_var(value), os.dup(2)
    with tempfile.TemporaryFile("w+") as log:
        os.dup2(log.fileno(), 2)
        inferred.is_equal([0] * 99, [])
        os.dup2(stderr, 2)
        log.seek(0)
        return re.search(part + " actual:(.*)", log.read())[1]


def evaluated(text):
    """A symbol that is no size of an input gives NaN."""
    functions = {
        "Add": lambda *terms: sum(terms),
        "Mul": lambda *terms: np.prod(terms),
        "Div": lambda top, bottom: np.trunc(np.divide(top, bottom)),
        "Max": lambda *terms: np.max(terms),
        "Min": lambda *terms: np.min(terms),
        "Broadcast": lambda *terms: np.max(terms) if all(terms) else 0,
    }
    symbols = dict.fromkeys(re.findall(r"S\d+", text), np.nan) | sizes
    return np.array(eval(text, symbols | functions))

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    fpn_rois = paddle.static.data("FpnRois", [24, 4], "float64")
    rois_num = paddle.static.data("RoisNum", [2], "int32")
    results = paddle.utils.flatten(paddle._C_ops.distribute_fpn_proposals(fpn_rois, rois_num, 2, 4, 3, 48, True))
    multi_level_ro_is_num0, multi_level_ro_is_num1, multi_level_ro_is_num2 = results[3], results[4], results[5]
    fetch = {
        "MultiLevelRoIsNum0": multi_level_ro_is_num0,
        "MultiLevelRoIsNum1": multi_level_ro_is_num1,
        "MultiLevelRoIsNum2": multi_level_ro_is_num2,
    }
analysis = paddle.base.libpaddle.pir.get_shape_constraint_ir_analysis(program)
sizes = {}  # the real size that each symbol stands for
print([formulas(each) for each in fetch.values()])
got, expected = evaluated(formulas(multi_level_ro_is_num0, "shape")), [2]
assert len(got) == len(expected) and all(np.isnan(got) | (got == expected)), f"got {got}, expected {expected}"
got, expected = evaluated(formulas(multi_level_ro_is_num1, "shape")), [2]
assert len(got) == len(expected) and all(np.isnan(got) | (got == expected)), f"got {got}, expected {expected}"
got, expected = evaluated(formulas(multi_level_ro_is_num2, "shape")), [2]
assert len(got) == len(expected) and all(np.isnan(got) | (got == expected)), f"got {got}, expected {expected}"
