"""Repeating and broadcasting: tile, expand and its relatives, and repeat_interleave."""

import numpy as np

from optest import Input, OpSweep, Sample


class TestTile(OpSweep):
    op_type = "tile"
    samples = [
        {"X": (10, 12), "repeat_times": [2, 3]},
        {"X": (2, 3, 4), "repeat_times": [2]},
        {"X": (3,), "repeat_times": [2, 1, 2]},
        {"X": (), "repeat_times": []},
    ]
    refuses = [{"X": (2, 3), "repeat_times": [2, -2]}]

    def reference(x, repeat_times):
        return np.tile(x, repeat_times)


class TestLegacyExpand(OpSweep):
    """Despite its name it tiles, with one count for each axis."""

    op_type = "expand"
    # All that it registers. On Paddle 2, optest would take those of the modern `expand`.
    dtypes = ["bool", "float32", "float64", "int32", "int64"]
    takes = {"X": "m n"}
    samples = [{"X": (10, 12), "expand_times": [2, 3]}, {"X": (2, 3, 4), "expand_times": [1, 2, 1]}]
    refuses = [{"X": (2, 3), "expand_times": [2]}]

    def reference(x, expand_times):
        if len(expand_times) != x.ndim:
            raise ValueError("each axis needs its count")
        return np.tile(x, expand_times)


def expand(x, shape):
    """A -1 keeps the input's size."""
    if min(shape, default=0) < -1:
        raise NotImplementedError("in a program, -2 stands for a size that comes in a tensor")
    sizes = enumerate(shape, -len(shape))
    return np.broadcast_to(x, [x.shape[axis] if size < 0 else size for axis, size in sizes])


class TestExpand(OpSweep):
    op_type = "expand_v2"
    samples = [
        {"X": (10, 1, 12), "shape": [2, -1, 3, -1]},
        {"X": (3, 1), "shape": [3, 4]},
        {"X": (), "shape": [2, 3]},
        {"X": (), "shape": []},
    ]
    refuses = [{"X": (3, 2), "shape": [3, 4]}]
    reference = expand


class TestBroadcastTo(OpSweep):
    python_api = "paddle.broadcast_to"
    samples = [{"x": (10, 1, 12), "shape": [-1, 3, -1]}, {"x": (3, 1), "shape": [2, 3, 4]}]
    refuses = [{"x": (3, 2), "shape": [3, 4]}]
    reference = expand


class TestExpandAs(OpSweep):
    op_type = "expand_as_v2"
    samples = [
        {"X": (10, 1, 12), "target_shape": [2, 10, 3, 12]},
        {"X": (3, 1), "Y": np.zeros((3, 4), np.int64), "target_shape": [3, 4]},
        {"X": (), "target_shape": [2, 3]},
        Sample({"X": (3, 1), "Y": np.zeros((2, 3, 4)), "target_shape": []}, "shape-of-y"),
        {"X": (3, 1), "Y": np.zeros((2, 3, 4)), "target_shape": [-1, 3, 4]},
    ]
    refuses = [{"X": (3, 2), "target_shape": [3, 4]}]

    no_gradient = ["Y"]

    def reference(x, y=None, *, target_shape):
        """A program has -1 for each size of `y` that it does not know."""
        if y is None and not target_shape:
            raise ValueError("an empty list stands for the shape of y")
        if y is None:
            return np.broadcast_to(x, target_shape)
        sizes = zip(target_shape, y.shape, strict=False)
        if len(target_shape) not in (0, y.ndim) or any(a not in (-1, b) for a, b in sizes):
            raise NotImplementedError("it is not said which of the two wins")
        return np.broadcast_to(x, y.shape)


class TestBroadcastTensors(OpSweep):
    op_type = "broadcast_tensors"
    takes = {"X": "~shape"}
    samples = [{"X": [(10, 1, 12), (3, 1), (12,)]}, {"X": [(2, 3), ()]}]

    def reference(xs):
        return list(np.broadcast_arrays(*xs))


def repeated(x, repeats, axis=None):
    if x.ndim == 0 and axis is not None:
        raise ValueError("there is no such axis")
    return np.repeat(x, repeats, axis)


class TestRepeatInterleave(OpSweep):
    op_type = "repeat_interleave"
    takes = {"Repeats": range(1, 6)}
    samples = [{"X": (4, 5, 6), "Repeats": 3, "dim": 1}]
    refuses = [{"X": (2, 3), "Repeats": -1, "dim": 1}]

    def reference(x, Repeats, dim):
        return repeated(x, Repeats, dim)


class TestRepeatInterleaveWithMoreArguments(OpSweep):
    op_type = "repeat_interleave"
    samples = [
        Sample(
            {"X": (2, 3), "Repeats": 2, "dim": 1, "output_size": 6}, "size-is-told", since="3.2"
        ),
        Sample({"X": (2, 3), "RepeatsTensor": np.array([2, 0, 1]), "dim": 1}, "counts-in-a-tensor"),
    ]
    dtypes, edges = ["float64"], False

    def reference(x, counts=None, *, dim, Repeats=0, output_size=-1):
        return repeated(x, Repeats if counts is None else counts, dim)


class TestRepeatInterleaveWithTensorIndex(OpSweep):
    op_type = "repeat_interleave_with_tensor_index"
    takes = {"x": "*before:axis n *after", "repeats": Input("n", "int64")}
    domain = {"repeats": (0, 4)}
    valid = {"repeats": (0, np.inf)}
    samples = [
        {"x": (5, 4, 6), "repeats": np.array([2, 0, 1, 3]), "axis": 1},
        {"x": (2, 3), "repeats": np.int32([1, 3, 2]), "axis": -1},
    ]
    reference = np.repeat


class TestPublicRepeatInterleave(OpSweep):
    python_api = "paddle.repeat_interleave"
    takes = {"repeats": range(1, 6)}
    samples = [
        {"x": (10, 12), "repeats": 2, "axis": 1},
        Sample({"x": (2, 3), "repeats": 2}, "flattened"),
        {"x": (3, 2), "repeats": np.array([2, 0, 1]), "axis": 0},
    ]
    reference = repeated


class TestPublicRepeatInterleaveToASize(OpSweep):
    python_api, since = "paddle.repeat_interleave", "3.2"
    first = {"x": (3, 2), "repeats": np.array([2, 0, 3]), "axis": 0}
    samples, refuses = [first | {"output_size": 5}], [first | {"output_size": 4}]
    dtypes, edges = ["float64"], False

    def reference(x, repeats, axis, output_size):
        return repeated(x, repeats, axis)
