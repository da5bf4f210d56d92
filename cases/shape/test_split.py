"""Cutting into parts: split and its relatives, chunk, unbind and unstack."""

import numpy as np

from optest import OpSweep, Sample

PARTS = range(1, 7)


def split(x, axis, sections=(), num=0):
    """A section of -1 takes the rest."""
    if num and sections:
        raise NotImplementedError("it is not said which of the two wins")
    if num:
        return np.split(x, num, axis)
    sizes = [x.shape[axis] - sum(sections) - 1 if each < 0 else each for each in sections]
    if sum(sizes) != x.shape[axis] or min(sizes) < 0:
        raise ValueError("the sections must add up to the size of the axis")
    return np.split(x, np.cumsum(sizes)[:-1], axis)


class TestSplit(OpSweep):
    op_type = "split"
    takes = {"X": "*before:axis sum(sections) *after"}
    samples = [
        {"X": (4, 6, 5), "sections": [1, 3, 2], "axis": 1},
        {"X": (2, 3, 5), "sections": [2, -1, 2], "axis": 2},
        {"X": (2, 6), "num": 3, "axis": 1},
    ]
    refuses = [{"X": (2, 6), "sections": [2, 3], "axis": 1}]
    reference = split


class TestSplitWithNum(OpSweep):
    op_type = "split_with_num"
    takes = {"x": "*before:axis num*n *after", "num": PARTS}
    samples = [{"x": (4, 6, 5), "num": 3, "axis": 1}, {"x": (2, 3), "num": 1, "axis": 0}]
    refuses = [{"x": (2, 7), "num": 3, "axis": 1}]
    reference = split


class TestPublicSplit(OpSweep):
    python_api = "paddle.split"
    takes = {"x": "*before:axis sum(num_or_sections) *after"}
    samples = [
        {"x": (10, 12), "num_or_sections": [5, 7], "axis": 1},
        {"x": (5, 2), "num_or_sections": [2, -1], "axis": 0},
        {"x": (2, 6), "num_or_sections": 3, "axis": 1},
    ]

    def reference(x, num_or_sections, axis):
        name = "num" if isinstance(num_or_sections, int) else "sections"
        return split(x, axis, **{name: num_or_sections})


class TestChunk(OpSweep):
    python_api = "paddle.chunk"
    takes = {"x": "*before:axis chunks*n *after", "chunks": PARTS}
    samples = [{"x": (10, 12), "chunks": 3, "axis": 1}]

    def reference(x, chunks, axis):
        return np.split(x, chunks, axis)


class TestTensorSplit(OpSweep):
    python_api = "paddle.tensor_split"
    takes = {"num_or_indices": PARTS}
    samples = [
        {"x": (10, 11), "num_or_indices": 3, "axis": 1},
        {"x": (7, 2), "num_or_indices": [2, -1], "axis": 0},
    ]

    def reference(x, num_or_indices, axis):
        return np.array_split(x, num_or_indices, axis)


class AlongOneAxis(OpSweep):
    """Unlike in NumPy, the parts may be unequal."""

    takes = {"num_or_indices": PARTS}
    samples = [
        {"x": (4, 5, 6), "num_or_indices": 2},
        {"x": (4, 5, 6), "num_or_indices": [1, 3]},
    ]
    since = "3.0"


class TestHsplit(AlongOneAxis):
    python_api = "paddle.hsplit"
    samples = [*AlongOneAxis.samples, Sample({"x": (5,), "num_or_indices": 2}, "vector")]

    def reference(x, num_or_indices):
        return np.array_split(x, num_or_indices, int(x.ndim > 1))


class TestVsplit(AlongOneAxis):
    python_api = "paddle.vsplit"

    def reference(x, num_or_indices):
        if x.ndim < 2:
            raise ValueError("a vector has no rows")
        return np.array_split(x, num_or_indices, 0)


class TestDsplit(AlongOneAxis):
    python_api = "paddle.dsplit"

    def reference(x, num_or_indices):
        return np.array_split(x, num_or_indices, 2)


def unbind(x, axis, num=None):
    return [np.asarray(part) for part in np.moveaxis(x, axis, 0)]


class TestUnbind(OpSweep):
    op_type = "unbind"
    takes = {"X": "*before:axis num *after", "num": PARTS}
    samples = [{"X": (6, 3, 7), "axis": 1}, {"X": (3,), "axis": 0}]
    reference = unbind


class TestUnstack(OpSweep):
    op_type = "unstack"
    takes = TestUnbind.takes
    samples = [{"X": (6, 3, 7), "axis": 1, "num": 3}, {"X": (3,), "axis": 0, "num": 3}]
    reference = unbind
