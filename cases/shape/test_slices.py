"""Parts by their bounds: slice, strided_slice, crop and narrow."""

import numpy as np
import paddle

from optest import OpSweep, Sample


def sliced(x, axes, *bounds):
    key = [slice(None)] * x.ndim
    for axis, *each in zip(axes, *bounds, strict=True):
        if key[axis] != slice(None):
            raise ValueError("an axis comes twice")
        key[axis] = slice(*each)
    return x[tuple(key)]


class TestSlice(OpSweep):
    op_type = "slice"
    samples = [
        {"Input": (10, 12), "axes": [0, 1], "starts": [0, -5], "ends": [7, 100]},
        {"Input": (3, 4, 5), "axes": [2, 0], "starts": [-9, 1], "ends": [-1, 2]},
        {"Input": (3, 4), "axes": [1], "starts": [2], "ends": [3], "decrease_axis": [1]},
        {"Input": (3, 4), "axes": [0, 1], "starts": [1, 0], "ends": [3, 2], "infer_flags": [1, -1]},
    ]

    def reference(x, axes, starts, ends, decrease_axis=(), infer_flags=()):
        """`infer_flags` says only which sizes a program may work out before it runs."""
        return sliced(x, axes, starts, ends).squeeze(tuple(decrease_axis))


def strided(name, shape, axes, *slices):
    starts, ends, strides = map(list, zip(*slices, strict=True))
    bounds = {"starts": starts, "ends": ends, "strides": strides}
    return Sample({"Input": shape, "axes": axes, **bounds, "infer_flags": [1] * len(axes)}, name)


class TestStridedSlice(OpSweep):
    op_type = "strided_slice"
    python_api = paddle.strided_slice  # the modern function has no infer_flags
    takes = {"infer_flags": lambda axes: [[1] * len(axes)]}
    samples = [
        strided("forwards", (4, 5, 6), [0, 2], (1, 100, 2), (-6, -1, 3)),
        strided("backwards", (10, 12), [0, 1], (8, 1, -3), (-1, -8, -2)),
        strided("backwards-past-both-ends", (3, 5), [1], (100, -100, -2)),
        strided("backwards-to-the-last-element", (3, 5), [1], (4, -5, -1)),
        strided("start-before-the-first-element", (3, 5), [1], (-100, 4, 2)),
    ]
    refuses = [strided("stride-of-zero", (3, 5), [1], (0, 4, 0))]

    def reference(x, axes, starts, ends, strides, infer_flags):
        return sliced(x, axes, starts, ends, strides)


class TestStridedSliceThatDropsAnAxis(OpSweep):
    op_type = "strided_slice"
    row = strided("row", (3, 5), [0, 1], (1, 2, 1), (0, 5, 2))
    samples = [Sample(row.arguments | {"decrease_axis": [0]}, "row")]
    dtypes, edges = ["float64"], False

    def reference(x, axes, starts, ends, strides, infer_flags, decrease_axis):
        return sliced(x, axes, starts, ends, strides).squeeze(tuple(decrease_axis))


def crop(x, shape, offsets):
    """A size of -1 takes the rest."""
    ends = np.where(np.less(shape, 0), x.shape, np.add(offsets, shape))
    if len(shape) != x.ndim or np.any(ends > x.shape) or np.any(np.less(offsets, 0)):
        raise ValueError("the part must lie inside the input")
    if np.any(ends < offsets):
        raise ValueError("the part starts beyond the end")
    return sliced(x, range(x.ndim), offsets, ends)


class TestCrop(OpSweep):
    op_type = "crop_tensor"
    samples = [
        {"X": (4, 5, 6), "shape": [2, 3, 4], "offsets": [1, 0, 2]},
        {"X": (4, 5), "shape": [2, -1], "offsets": [0, 2]},
    ]
    refuses = [{"X": (4, 5), "shape": [2, 4], "offsets": [0, 2]}]
    reference = crop


class TestLegacyCrop(OpSweep):
    op_type = "crop"
    # All that it registers. On Paddle 2, optest would take those of the modern `crop`.
    dtypes = ["float32", "float64"]
    samples = [{"X": (4, 5, 6), "shape": [2, 3, 4], "offsets": [1, 0, 2]}]
    reference = crop


class TestLegacyCropLikeAnother(OpSweep):
    op_type = "crop"
    samples = [{"X": (4, 5), "Y": (2, 3), "offsets": [2, 1]}]
    no_gradient, dtypes, edges = ["Y"], ["float64"], False

    def reference(x, y, offsets):
        return crop(x, y.shape, offsets)


class TestNarrow(OpSweep):
    python_api = "paddle.narrow"
    takes = {"input": "*before:dim start+length+rest *after"} | dict.fromkeys(
        ["start", "length", "rest"], range(9)
    )
    samples = [
        {"input": (10, 12), "dim": 1, "start": 2, "length": 5},
        {"input": (5, 3), "dim": 0, "start": -3, "length": 2},
    ]
    refuses = [{"input": (5, 3), "dim": 0, "start": 3, "length": 3}]

    def reference(x, dim, start, length):
        return x.take(range(start, start + length), dim)
