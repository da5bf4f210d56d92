"""Pooling that says where each maximum was, and its inverse."""

from itertools import pairwise

import numpy as np

from cases.nn.examples import Examples
from cases.nn.pooling import maxima_and_places, pooling_spans
from optest import OpSweep


def max_pool_with_index(x, **geometry):
    return maxima_and_places(x, pooling_spans(x.shape[2:], **geometry))


class TestMaxPool2dWithIndex(OpSweep):
    op_type = "max_pool2d_with_index"
    since = "3.0"  # ceil_mode
    reference = max_pool_with_index
    oblong = {"X": (2, 3, 6, 5), "ksize": [3, 2]}
    samples = [
        {"X": (3, 3, 4, 4), "ksize": [2, 2]},
        {**oblong, "strides": [2, 1], "paddings": [1, 1]},
        {**oblong, "strides": [2, 2], "ceil_mode": True},
        {**oblong, "ksize": [4, 3], "adaptive": True},
        {**oblong, "global_pooling": True},
    ]


class TestMaxPool3dWithIndex(Examples):
    op_type = "max_pool3d_with_index"
    output_names = ["Out", "Mask"]
    reference = max_pool_with_index

    def test_overlapping_windows_at_the_border(self):
        self.check(X=(1, 2, 4, 5, 3), ksize=[2, 3, 2], strides=[2, 1, 2], paddings=[1, 1, 0])

    def test_adaptive_in_float32(self):
        self.check(np.float32, X=(1, 2, 4, 5, 3), ksize=[3, 2, 2], adaptive=True)


class FractionalPooling(Examples):
    output_names = ["out", "mask"]

    def reference(x, output_size, random_u, kernel_size=None):
        def cuts(ratio, count):
            return np.ceil(ratio * (np.arange(count) + random_u) - 1).astype(int)

        spans = []
        for axis, (size, count) in enumerate(zip(x.shape[2:], output_size, strict=True)):
            if kernel_size:  # the windows overlap, and the last one ends with the axis
                starts = cuts((size - kernel_size[axis]) / (count - 1), count)
                spans.append([(start, start + kernel_size[axis]) for start in starts])
            else:
                spans.append(list(pairwise(cuts(size / count, count + 1))))
        return maxima_and_places(x, spans)


class TestFractionalMaxPool2d(FractionalPooling):
    op_type = "fractional_max_pool2d"

    def test_disjoint_windows(self):
        self.check(x=(2, 2, 7, 5), output_size=[5, 4], random_u=0.3125)

    def test_ratio_near_two(self):
        self.check(x=(2, 2, 7, 7), output_size=[4, 4], random_u=0.5)

    def test_overlapping_windows_in_float32(self):
        self.check(
            np.float32, x=(2, 2, 8, 6), output_size=[5, 4], random_u=0.625, kernel_size=[3, 2]
        )


class TestFractionalMaxPool3d(FractionalPooling):
    op_type = "fractional_max_pool3d"

    def test_disjoint_windows(self):
        self.check(x=(1, 2, 4, 7, 5), output_size=[3, 5, 4], random_u=0.3125)

    def test_overlapping_windows(self):
        self.check(x=(1, 2, 4, 8, 6), output_size=[3, 5, 4], random_u=0.625, kernel_size=[2, 3, 2])


class Unpooling(Examples):
    def reference(x, indices, output_size, **_):
        out = np.zeros((*x.shape[:2], np.prod(output_size)), x.dtype)
        np.put_along_axis(out, indices.reshape(*x.shape[:2], -1), x.reshape(*x.shape[:2], -1), -1)
        return out.reshape(*x.shape[:2], *output_size)

    def undo(self, shape, dtype=np.float64, **geometry):
        maxima, places = max_pool_with_index(self.rng.normal(size=shape), **geometry)
        attrs = {**geometry, **self.required, "output_size": list(shape[2:])}
        self.check(dtype, X=maxima, Indices=places, **attrs)


class TestUnpool(Unpooling):
    op_type = "unpool"
    required = {"unpooling_type": "max"}

    def test_with_a_row_left_over(self):
        self.undo((2, 3, 9, 15), ksize=[2, 3], strides=[2, 3])

    def test_padding_in_float32(self):
        self.undo((2, 3, 4, 7), np.float32, ksize=[2, 3], strides=[2, 3], paddings=[1, 1])

    def test_overlapping_windows_repeat_an_index(self):
        self.undo((2, 3, 5, 4), ksize=[3, 2], strides=[1, 1])


class TestUnpool3d(Unpooling):
    op_type = "unpool3d"
    required = {}

    def test_with_a_plane_left_over(self):
        self.undo((2, 3, 5, 6, 9), ksize=[2, 2, 3], strides=[2, 2, 3])

    def test_padding_in_float32(self):
        self.undo(
            (1, 2, 4, 4, 4), np.float32, ksize=[2, 2, 3], strides=[2, 2, 3], paddings=[1, 0, 1]
        )
