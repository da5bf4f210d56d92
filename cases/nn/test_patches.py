"""unfold and fold: windows as columns, and back."""

import math

import numpy as np

from optest import OpSweep, Sample

from .windows import overlap_add, patches, reach_of, window_counts

OVERLAPPING = {"kernel_sizes": [3, 2], "strides": [1, 1], "paddings": [0] * 4, "dilations": [1, 1]}
SPREAD = {"kernel_sizes": [2, 3], "strides": [3, 2], "paddings": [1, 2, 1, 2], "dilations": [2, 1]}
UNEVEN = {**OVERLAPPING, "paddings": [1, 0, 2, 1]}


def pairs(paddings):
    """They come as top, left, bottom, right."""
    return np.reshape(paddings, (2, 2)).T


class TestUnfold(OpSweep):
    op_type = "unfold"
    takes = {
        "X": "n c h w",
        **{name: [[1, 1], [2, 1], [2, 3]] for name in ("kernel_sizes", "strides", "dilations")},
        "paddings": [[0] * 4, [1] * 4, [0, 2, 1, 0]],
    }
    samples = [
        Sample({"X": (2, 3, 5, 4), **OVERLAPPING}, name="overlapping"),
        Sample({"X": (2, 3, 5, 4), **SPREAD}, name="spread"),
        Sample({"X": (2, 3, 5, 4), **UNEVEN}, name="uneven-padding"),
    ]
    refuses = [Sample({"X": (2, 3, 2, 4), **OVERLAPPING}, name="no-window-fits")]

    def reference(x, kernel_sizes, strides, paddings, dilations):
        pieces = patches(x, kernel_sizes, strides, pairs(paddings), dilations)
        return pieces.reshape(len(x), math.prod(pieces.shape[1:3]), math.prod(pieces.shape[3:]))


class TestFold(OpSweep):
    op_type = "fold"
    takes = {"X": "n c*prod(kernel_sizes) windows", "windows": [9]}
    image = {"output_sizes": [5, 4]}
    samples = [
        Sample({"X": (2, 12, 9), **image, **OVERLAPPING}, name="overlapping"),
        Sample({"X": (2, 12, 6), **image, **SPREAD}, name="spread"),
        Sample({"X": (2, 6, 24), **image, **UNEVEN}, name="uneven-padding"),
    ]
    refuses = [Sample({"X": (2, 12, 10), **image, **OVERLAPPING}, name="a-window-too-many")]

    def reference(x, output_sizes, kernel_sizes, strides, paddings, dilations):
        pads, area = pairs(paddings), math.prod(kernel_sizes)
        counts = window_counts(output_sizes, reach_of(kernel_sizes, dilations), strides, pads)
        pieces = x.reshape(len(x), x.shape[1] // area, area, *counts)
        return overlap_add(pieces, np.array(output_sizes), kernel_sizes, strides, pads, dilations)


class TestFoldToAWideImage(OpSweep):
    op_type = "fold"
    window = {"kernel_sizes": [2, 2], "strides": [1, 2], "paddings": [0] * 4, "dilations": [1, 1]}
    samples = [Sample({"X": (1, 4, 6), "output_sizes": [3, 7], **window}, "a-column-left-over")]
    dtypes, edges = ["float64"], False
    reference = TestFold.reference
