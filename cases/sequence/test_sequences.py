"""sequence_pool, sequence_softmax, sequence_expand, lod_reset and fusion_seqpool_concat."""

import numpy as np
from scipy.special import softmax

from optest import OpSweep, Sample

from .rows import LENGTHS, POOLS, joined, pooled, ragged, sequences

SHORT = [4, 1, 2, 3]


class TestSequencePool(OpSweep):
    op_type = "sequence_pool"
    takes = {"X": "rows width", "pooltype": [*POOLS]}
    samples = [
        {"X": ragged(SHORT, 3), "pooltype": "AVERAGE"},
        *({"X": ragged(LENGTHS, 3), "pooltype": kind} for kind in POOLS),
        Sample(
            {"X": ragged([2, 0, 3], 3), "pooltype": "SUM", "pad_value": 1.5},
            name="empty-sequence-is-padded",
            dtype="float32",
        ),
    ]
    refuses = [{"X": (5, 3), "pooltype": "SUM"}]
    not_compared = {"MaxIndex": "no one row holds a maximum"}

    def reference(x, pooltype, **attrs):
        out, parts = pooled(x, pooltype, **attrs), sequences(x)
        if pooltype != "MAX":
            return out
        is_largest = [rows == largest for rows, largest in zip(parts, out, strict=True)]
        if any((each.sum(0) != 1).any() for each in is_largest):
            return out
        starts = np.cumsum([0, *map(len, parts[:-1])])
        return out, np.int32([each.argmax(0) for each in is_largest] + starts[:, None])


class TestSequencePoolInInference(OpSweep):
    op_type = "sequence_pool"
    samples = [{"X": ragged(SHORT, 3), "pooltype": "MAX", "is_test": True}]
    no_gradient, dtypes, edges = ["X"], ["float64"], False
    not_compared = {"MaxIndex": "only the backward pass needs it"}

    def reference(x, pooltype, is_test):
        return pooled(x, pooltype)


class TestFusionSeqpoolConcat(OpSweep):
    op_type = "fusion_seqpool_concat"
    takes = {"X": "rows width", "pooltype": ["SUM", "AVERAGE", "SQRT"]}
    samples = [
        {"X": [ragged(SHORT, 3), ragged([2, 2, 5, 1], 3)], "pooltype": "SUM"},
        {"X": [ragged(SHORT, 9), ragged([1, 2, 1, 1], 9)], "pooltype": "AVERAGE"},
        {"X": [ragged(SHORT, 17)], "pooltype": "SQRT"},
    ]
    refuses = [{"X": [ragged([2, 3], 3), ragged([2, 2, 1], 3)], "pooltype": "SUM"}]
    no_gradient = ["Out"]

    def reference(tensors, pooltype):
        out = np.hstack([pooled(x, pooltype) for x in tensors])
        return out, [[1] * len(out)]


class TestSequenceSoftmax(OpSweep):
    op_type = "sequence_softmax"
    takes = {"X": "rows 1"}
    samples = [{"X": ragged(SHORT, 1)}, {"X": ragged(LENGTHS, 1)}]
    refuses = [{"X": ragged(SHORT, 2)}]

    def reference(x):
        return joined([softmax(rows) for rows in sequences(x)])


class TestSequenceExpand(OpSweep):
    """Each sequence of X, or each row if it has no LoD, is repeated as often as Y's is long."""

    op_type = "sequence_expand"
    takes = {"X": "rows width", "Y": "copies 1"}
    repeats = ragged([2, 3, 0, 1], 1)
    samples = [
        {"X": ragged(SHORT, 2), "Y": repeats, "ref_level": 0},
        Sample({"X": (4, 25), "Y": repeats, "ref_level": 0}, name="rows"),
        {"X": ragged([2, 1], 2), "Y": ((6, 1), [[1, 3], [2, 1, 2, 1]]), "ref_level": 0},
        {"X": ragged(SHORT, 2), "Y": ((6, 1), [[1, 3], [2, 1, 2, 1]]), "ref_level": -1},
    ]
    refuses = [{"X": ragged([2, 1], 2), "Y": repeats, "ref_level": 0}]
    no_gradient = ["Y"]

    def reference(x, y, ref_level):
        repeats = y[1][ref_level]
        if isinstance(x, np.ndarray):
            return np.repeat(x, repeats, axis=0)
        return joined(
            [rows for rows, n in zip(sequences(x), repeats, strict=True) for _ in range(n)]
        )


class TestLodReset(OpSweep):
    """The new LoD is Y's, or has the offsets that Y or `target_lod` holds."""

    op_type = "lod_reset"
    takes = {"X": "rows width"}
    samples = [
        {"X": ragged(SHORT, 3), "target_lod": [0, 7, 10]},
        {"X": (10, 12), "Y": np.int32([0, 2, 2, 10])},
        {"X": ragged(SHORT, 3), "Y": ragged([5, 5], 1)},
        {"X": ((10, 3), [[1, 2], [3, 3, 4]]), "target_lod": [0, 7, 10]},
        {"X": ragged([10], 3), "target_lod": [*range(11)], "append": True},
    ]
    refuses = [{"X": (10, 3), "target_lod": [0, 7, 9]}, {"X": (10, 3), "target_lod": [0, 7, 5, 10]}]
    no_gradient = ["Y"]

    def reference(x, y=None, target_lod=(), append=False):
        rows, old = x if isinstance(x, tuple) else (x, [])
        if isinstance(y, tuple):
            return rows, y[1]
        lengths = np.diff(target_lod if y is None else y).tolist()
        if sum(lengths) != len(rows):
            raise ValueError("the LoD does not add up to the rows")
        return rows, [*old, lengths] if append else [lengths]
