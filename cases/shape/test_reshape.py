"""The same elements in another shape: reshape, flatten, squeeze, unsqueeze and their relatives."""

import numpy as np
import paddle

from optest import Axis, OpSweep, Sample


class TestReshape(OpSweep):
    op_type = "reshape2"
    not_compared = {"XShape": "it has no values, and only carries a shape to the backward pass"}
    samples = [
        {"X": (10, 12), "shape": [2, -1, 1]},
        {"X": (2, 3, 4), "shape": [0, -1]},
        {"X": (2, 3, 4), "shape": [6, 4]},
        {"X": (1, 1), "shape": []},
        {"X": (), "shape": [-1]},
    ]
    refuses = [{"X": (2, 3), "shape": [4, 2]}, {"X": (2, 3), "shape": [-1, -1]}]

    def reference(x, shape):
        """A 0 copies the input's size."""
        if not x.size and 0 in shape:
            raise NotImplementedError("of an empty input, a 0 may also stand for itself")
        return x.reshape([size or x.shape[axis] for axis, size in enumerate(shape)])


class TestFlatten(OpSweep):
    op_type = "flatten_contiguous_range"
    takes = {"X": "*shape", "start_axis": Axis(), "stop_axis": Axis()}
    samples = [
        {"X": (4, 5, 5), "start_axis": 1, "stop_axis": 2},
        {"X": (2, 3, 4, 5), "start_axis": -4, "stop_axis": -2},
        {"X": (), "start_axis": 0, "stop_axis": -1},
    ]
    refuses = [{"X": (2, 3, 4), "start_axis": 2, "stop_axis": 1}]

    def reference(x, start_axis, stop_axis):
        shape = x.shape or (1,)
        axes = range(len(shape))
        first, last = axes[start_axis], axes[stop_axis] + 1
        if first >= last:
            raise ValueError("start_axis comes after stop_axis")
        return x.reshape(*shape[:first], np.prod(shape[first:last]), *shape[last:])


class TestFlatten2(OpSweep):
    """It makes a matrix. `axis` is the number of axes that become its rows."""

    op_type = "flatten2"
    not_compared = TestReshape.not_compared
    takes = {"X": "*rows:axis *columns", "axis": range(4)}
    samples = [
        {"X": (4, 5, 6), "axis": 2},
        {"X": (2, 3), "axis": 0},
        Sample({"X": (), "axis": 0}, "0-d-to-a-matrix"),
    ]

    def reference(x, axis):
        return x.reshape(np.prod(x.shape[:axis], dtype=int), np.prod(x.shape[axis:], dtype=int))


class TestRavel(OpSweep):
    python_api = "paddle.ravel"
    samples = [{"input": (10, 12)}]
    reference = np.ravel


class TestUnflatten(OpSweep):
    python_api = paddle.unflatten
    takes = {"x": "*before:axis prod(shape) *after"}
    samples = [
        {"x": (12, 10), "axis": 0, "shape": [3, 4]},
        {"x": (2, 12), "axis": -1, "shape": [2, -1, 3]},
    ]

    def reference(x, axis, shape):
        axis = range(x.ndim)[axis]
        return x.reshape(*x.shape[:axis], *shape, *x.shape[axis + 1 :])


def squeeze(x, axes):
    """No axes means all of them. An axis that is longer than 1 stays."""
    shape = x.shape or (1,)
    named = {range(len(shape))[axis] for axis in axes} or range(len(shape))
    return x.reshape([size for axis, size in enumerate(shape) if size != 1 or axis not in named])


class TestSqueeze(OpSweep):
    op_type = "squeeze2"
    takes = {"X": "1 *middle 1"}
    samples = [
        {"X": (1, 10, 1, 12, 1), "axes": [0, -1]},
        {"X": (3, 1, 4), "axes": [1]},
        Sample({"X": (1, 2, 1), "axes": [1]}, "axis-is-not-of-size-1"),
    ]
    reference = squeeze


class TestSqueezeWhereItCan(OpSweep):
    """The rank of the result depends on the sizes, so they must be known."""

    op_type = "squeeze2"
    samples = [{"X": (1, 3, 1, 4), "axes": []}, {"X": (3, 1, 4), "axes": [0, 1]}]
    switches = {"check_unknown_sizes": False}
    reference = squeeze


class TestUnsqueeze(OpSweep):
    op_type = "unsqueeze2"
    takes = {"X": "*shape", "axes": Axis(added=True)}
    samples = [{"X": (10, 12), "axes": [0, 2]}, {"X": (3, 4), "axes": [-1]}, {"X": (), "axes": [0]}]

    def reference(x, axes):
        """They are inserted in turn."""
        for axis in axes:
            x = np.expand_dims(x, axis)
        return x


class AtLeast(OpSweep):
    samples = [{"x": (10, 12)}, {"x": (3,)}, {"x": (2, 3, 1, 2)}]


class TestAtLeast1d(AtLeast):
    python_api = "paddle.atleast_1d"
    reference = np.atleast_1d


class TestAtLeast2d(AtLeast):
    python_api = "paddle.atleast_2d"
    reference = np.atleast_2d


class TestAtLeast3d(AtLeast):
    python_api = "paddle.atleast_3d"
    reference = np.atleast_3d
