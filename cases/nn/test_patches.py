"""Windows as columns, and back."""

import numpy as np

from cases.nn.examples import Examples
from cases.nn.windows import overlap_add, patches, reach_of, window_counts

OVERLAPPING = {"kernel_sizes": [3, 2], "strides": [1, 1], "paddings": [0] * 4, "dilations": [1, 1]}
SPREAD = {"kernel_sizes": [2, 3], "strides": [3, 2], "paddings": [1, 2, 1, 2], "dilations": [2, 1]}
UNEVEN = {**OVERLAPPING, "paddings": [1, 0, 2, 1]}


def pairs(paddings):
    """They come as top, left, bottom, right."""
    return np.reshape(paddings, (2, 2)).T


class TestUnfold(Examples):
    op_type = "unfold"
    output_names = ["Y"]

    def reference(x, kernel_sizes, strides, paddings, dilations):
        pieces = patches(x, kernel_sizes, strides, pairs(paddings), dilations)
        return pieces.reshape(len(x), x.shape[1] * pieces.shape[2], -1)

    def test_overlapping_windows(self):
        self.check(X=(2, 3, 5, 4), **OVERLAPPING)

    def test_strides_padding_and_dilation(self):
        self.check(X=(2, 3, 5, 4), **SPREAD)

    def test_uneven_padding_in_float32(self):
        self.check(np.float32, X=(2, 3, 5, 4), **UNEVEN)


class TestFold(Examples):
    op_type = "fold"
    output_names = ["Y"]

    def reference(x, output_sizes, kernel_sizes, strides, paddings, dilations):
        pads = pairs(paddings)
        counts = window_counts(output_sizes, reach_of(kernel_sizes, dilations), strides, pads)
        pieces = x.reshape(len(x), -1, np.prod(kernel_sizes), *counts)
        return overlap_add(pieces, np.array(output_sizes), kernel_sizes, strides, pads, dilations)

    def test_overlapping_windows(self):
        self.check(X=(2, 12, 9), output_sizes=[5, 4], **OVERLAPPING)

    def test_strides_padding_and_dilation(self):
        self.check(X=(2, 12, 6), output_sizes=[5, 4], **SPREAD)

    def test_uneven_padding_in_float32(self):
        self.check(np.float32, X=(2, 6, 24), output_sizes=[5, 4], **UNEVEN)
