"""partial_sum, partial_concat, cvm and fusion_seqpool_cvm_concat."""

import numpy as np

from optest import OpSweep, Sample

from .rows import pooled, ragged


def columns(tensors, start_index, length):
    width = tensors[0].shape[1]
    if not -width <= start_index < width or start_index % width + length > width:
        raise IndexError("there are no such columns")
    if len({x.shape for x in tensors}) > 1:
        raise ValueError("the shapes differ")
    return [x[:, start_index:][:, : None if length < 0 else length] for x in tensors]


class TestPartialSum(OpSweep):
    op_type = "partial_sum"
    takes = {
        "X": "batch width",
        "start_index": lambda width: range(width),
        "length": lambda width, start_index: [-1, *range(1, width - start_index + 1)],
    }
    samples = [
        {"X": [(10, 11)] * 3, "start_index": 2, "length": 5},
        Sample({"X": [(3, 7)] * 3, "start_index": 4, "length": -1}, dtype="float32"),
        Sample({"X": [(3, 7)] * 3, "start_index": 0, "length": -1}, dtype="int64"),
    ]
    refuses = [{"X": [(3, 7)] * 2, "start_index": 7, "length": -1}]

    def reference(tensors, start_index, length):
        return sum(columns(tensors, start_index, length))


class TestPartialConcat(TestPartialSum):
    op_type = "partial_concat"
    samples = [*TestPartialSum.samples, {"X": [(3, 7)] * 3, "start_index": -4, "length": 3}]

    def reference(tensors, start_index, length):
        return np.hstack(columns(tensors, start_index, length))


def cvm(x, counts, use_cvm):
    """The first two columns count shows and clicks."""
    shows, clicks = np.log(x[:, :2] + 1).T
    return np.c_[shows, clicks - shows, x[:, 2:]] if use_cvm else x[:, 2:]


class TestCvm(OpSweep):
    """The "gradient" of the counts is by design the input CVM: so a parameter server gets them."""

    op_type = "cvm"
    takes = {"X": "batch width", "CVM": "batch 2", "width": range(3, 65), "use_cvm": [True, False]}
    samples = [
        {"X": (10, 12), "CVM": (10, 2), "use_cvm": True},
        Sample({"X": (10, 12), "CVM": (10, 2), "use_cvm": False}, name="counts-are-dropped"),
    ]
    domain = (0, np.inf)
    no_gradient = ["CVM"]
    reference = cvm

    def reference_gradient(cotangents, outputs, x, counts, use_cvm):
        return {"X": np.c_[counts, cotangents["Y"][:, 2 * use_cvm :]]}


class TestFusionSeqpoolCvmConcat(OpSweep):
    op_type = "fusion_seqpool_cvm_concat"
    takes = {"X": "rows width", "width": range(3, 65), "pooltype": ["SUM", "AVERAGE", "SQRT"]}
    first = {"X": [ragged([4, 1, 2], 5), ragged([2, 2, 3], 5)], "CVM": np.ones((3, 2))}
    samples = [
        first | {"pooltype": "SUM"},
        first | {"pooltype": "AVERAGE"},
        first | {"X": [ragged([4, 1, 2], 17)], "pooltype": "SQRT"},
        Sample(first | {"pooltype": "SUM", "use_cvm": False}, name="counts-are-dropped"),
    ]
    domain = (0, np.inf)
    no_gradient = ["Out"]

    def reference(tensors, counts, pooltype, use_cvm=True):
        out = np.hstack(
            [cvm(pooled(x, pooltype).astype(x[0].dtype), counts, use_cvm) for x in tensors]
        )
        return out, [[1] * len(out)]
