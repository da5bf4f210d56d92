"""gather, index_select, take_along_axis and the other operators that read at indices."""

import numpy as np
import paddle

from optest import Axis, Input, OpSweep, Sample

NARROWER = np.array([[[3, 0], [1, 2], [3, 3]], [[0, 1], [2, 0], [1, 3]]])


class Gather(OpSweep):
    takes = {"X": "*before:axis n *after", "Index": Input("*k:rank", below="n"), "rank": range(2)}
    samples = [
        {"X": (10, 12), "Index": (4,), "axis": 0},
        {"X": (2, 5, 3), "Index": np.int32([4, 1, 1]), "axis": 1},
        {"X": (4, 3), "Index": np.array(2), "axis": 1},
    ]


class TestGather(Gather):
    op_type = "gather"
    reference = np.take


class TestGatherWithAColumn(OpSweep):
    """An index that is a column counts as a vector."""

    op_type = "gather"
    takes = {"X": "*before:axis n *after", "Index": Input("k 1", below="n")}
    samples = [{"X": (5, 3), "Index": (4, 1), "axis": axis} for axis in (0, 1)]
    edges = False

    def reference(x, index, axis):
        return x.take(index[:, 0], axis)


class TestGatherFunction(Gather):
    python_api = "paddle.gather"
    reference = np.take


class TestGatherNd(OpSweep):
    op_type = "gather_nd"
    takes = {"X": "*indexed:depth *rest", "Index": Input("*k depth", below="*indexed")}
    samples = [
        {"X": (5, 5, 4), "Index": (3, 2)},
        {"X": (3, 4), "Index": np.int32([[[2], [0]], [[2], [1]]])},
        {"X": (3, 4), "Index": np.array([2, 1])},
    ]

    def reference(x, index):
        picked = x[tuple(np.moveaxis(index, -1, 0))]
        return np.broadcast_to(picked, index.shape[:-1] + x.shape[index.shape[-1] :])


class TestIndexSelect(OpSweep):
    op_type = "index_select"
    takes = {"X": "*before:dim n *after", "Index": Input("k", below="n")}
    samples = [
        {"X": (10, 12), "Index": (4,), "dim": 1},
        {"X": (3, 2, 4), "Index": np.int32([2, 2, 0, 1]), "dim": 0},
    ]

    def reference(x, index, dim):
        return x.take(index, dim)


class TestTakeAlongAxis(OpSweep):
    op_type = "take_along_axis"
    takes = {
        "Input": "*before:Axis n *after",
        "Index": Input("*before:Axis k *after", below="n"),
        "Axis": Axis(),
    }
    samples = [
        {"Input": (4, 5, 6), "Index": (4, 7, 6), "Axis": 1},
        {"Input": (5, 3), "Index": np.int32([[4, 0, 2], [1, 0, 3]]), "Axis": 0},
        Sample({"Input": (3, 4, 5), "Index": NARROWER, "Axis": 1}, "narrower-index"),
    ]

    def reference(x, index, Axis):
        """On the other axes, an index that is shorter than the input picks from its start."""
        if any(one == 1 < other for one, other in np.delete(np.c_[x.shape, index.shape], Axis, 0)):
            raise NotImplementedError("only the function broadcasts the input")
        seen = [slice(size) for size in index.shape]
        seen[Axis] = slice(None)
        return np.take_along_axis(x[tuple(seen)], index, Axis)


class TestIndexSample(OpSweep):
    op_type = "index_sample"
    takes = {"X": "rows n", "Index": Input("rows k", below="n")}
    samples = [{"X": (20, 5), "Index": (20, 7)}, {"X": (3, 4), "Index": np.int32([[3], [0], [2]])}]

    def reference(x, index):
        return np.take_along_axis(x, index, 1)


class TestTake(OpSweep):
    python_api = paddle.take
    takes = {
        "x": "*shape",
        "index": Input("*k", below="prod(shape)"),
        "mode": ["raise", "wrap", "clip"],
    }
    samples = [
        {"x": (10, 12), "index": np.array([[0, -1], [119, 7]]), "mode": "raise"},
        {"x": (2, 3), "index": np.array([-8, -1, 6, 14]), "mode": "wrap"},
        {"x": (2, 3), "index": np.array([-8, -1, 3, 14]), "mode": "clip"},
    ]
    reference = np.take


class TestMultiplex(OpSweep):
    op_type = "multiplex"
    takes = {"X": "rows columns", "Ids": Input("rows 1", dtype="int32")}
    domain = {"Ids": (-1, 3)}
    valid = {"Ids": (0, np.inf)}
    samples = [
        {"X": [(4, 25)] * 3, "Ids": np.int32([[2], [0], [1], [2]])},
        Sample({"X": [(2, 3)] * 2, "Ids": np.int32([[1], [1]])}, name="one-is-never-chosen"),
    ]
    refuses = [Sample({"X": [(2, 3)] * 2, "Ids": np.int32([[0], [2]])}, name="no-such-input")]

    def reference(xs, ids):
        if (ids >= len(xs)).any():  # NumPy does not look at them if the rows are empty
            raise ValueError("there is no such input")
        return np.choose(ids, np.stack(xs)[:, : len(ids)])  # spare rows are left
