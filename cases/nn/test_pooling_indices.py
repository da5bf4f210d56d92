"""max_pool*d_with_index and fractional_max_pool*d, and their inverses unpool and unpool3d."""

import math
from itertools import pairwise

import numpy as np

from optest import Input, OpSweep, Sample

from .pooling import maxima_and_places, pooling_spans, windows


def max_pool_with_index(x, **geometry):
    return maxima_and_places(x, pooling_spans(x.shape[2:], **geometry))


class TestMaxPool2dWithIndex(OpSweep):
    op_type = "max_pool2d_with_index"
    reference = max_pool_with_index
    takes = {"X": "n c h w", **windows(2), "adaptive": [False, True]}
    oblong = {"X": (2, 3, 6, 5), "ksize": [3, 2]}
    samples = [
        {"X": (3, 3, 4, 4), "ksize": [2, 2]},
        {**oblong, "strides": [2, 1], "paddings": [1, 1]},
        Sample({**oblong, "strides": [2, 2], "ceil_mode": True}, since="3.0"),
        {**oblong, "ksize": [4, 3], "adaptive": True},
        {**oblong, "global_pooling": True},
    ]


class TestMaxPool3dWithIndex(OpSweep):
    op_type = "max_pool3d_with_index"
    reference = max_pool_with_index
    takes = {"X": "n c d h w", **windows(3), "adaptive": [False, True]}
    plain = {"X": (1, 2, 4, 5, 3), "ksize": [2, 3, 2]}
    samples = [
        plain,
        {**plain, "strides": [2, 1, 2], "paddings": [1, 1, 0]},
        Sample({**plain, "strides": [2, 2, 2], "ceil_mode": True}, since="3.0"),
        {**plain, "ksize": [3, 2, 2], "adaptive": True},
        {**plain, "global_pooling": True},
    ]


class FractionalPooling(OpSweep):
    def reference(x, output_size, random_u, kernel_size=None, return_mask=True):
        """The operator computes the mask in any case."""

        def cuts(ratio, count):
            return np.ceil(ratio * (np.arange(count) + random_u) - 1).astype(int)

        if np.greater(output_size, x.shape[2:]).any():
            raise ValueError("some windows are empty")
        spans = []
        for axis, (size, count) in enumerate(zip(x.shape[2:], output_size, strict=True)):
            if np.any(kernel_size):  # the windows overlap, and the last one ends with the axis
                if size < count - 1 + kernel_size[axis]:
                    raise ValueError("two windows would start at one place")
                starts = cuts((size - kernel_size[axis]) / (count - 1), count)
                spans.append([(start, start + kernel_size[axis]) for start in starts])
            else:
                spans.append(list(pairwise(cuts(size / count, count + 1))))
        return maxima_and_places(x, spans)


class TestFractionalMaxPool2d(FractionalPooling):
    op_type = "fractional_max_pool2d"
    takes = {"x": "n c h w", "random_u": [0.125, 0.3125, 0.875]}
    plain = {"x": (2, 2, 7, 5), "output_size": [5, 4], "random_u": 0.3125}
    samples = [
        plain,
        Sample({"x": (2, 2, 7, 7), "output_size": [4, 4], "random_u": 0.5}, name="ratio-near-two"),
        {**plain, "x": (2, 2, 8, 6), "random_u": 0.625, "kernel_size": [3, 2]},
        {**plain, "return_mask": False},
    ]


class TestFractionalMaxPool3d(FractionalPooling):
    op_type = "fractional_max_pool3d"
    takes = {"x": "n c d h w", "random_u": [0.125, 0.3125, 0.875]}
    plain = {"x": (1, 2, 4, 7, 5), "output_size": [3, 5, 4], "random_u": 0.3125}
    samples = [plain, {**plain, "x": (1, 2, 4, 8, 6), "random_u": 0.625, "kernel_size": [2, 3, 2]}]
    samples += [
        {**plain, "return_mask": False},
        {**plain, "x": (1, 1, 5, 4, 3), "output_size": [2, 3, 2]},
    ]


def unpool(x, indices, output_size, **_):
    if indices.shape != x.shape or (indices < 0).any():
        raise ValueError("each value needs its place")
    out = np.zeros((*x.shape[:2], math.prod(output_size)), x.dtype)
    flat = (*x.shape[:2], math.prod(x.shape[2:]))
    np.put_along_axis(out, indices.reshape(flat), x.reshape(flat), -1)
    return out.reshape(*x.shape[:2], *output_size)


def values_and_places(pattern):
    return {"X": pattern, "Indices": Input(pattern, "int32", "prod(output_size)", distinct=True)}


def pooled(shape, **window):
    return {"X": shape, "Indices": shape, "strides": window["ksize"], **window}


class TestUnpool(OpSweep):
    op_type = "unpool"
    reference = unpool
    takes = values_and_places("n c h w")
    window = {"ksize": [2, 3], "unpooling_type": "max"}
    overlapping = {"X": np.array([[[[5.0, 5.0, 2.0]]]]), "Indices": np.int32([[[[2, 2, 9]]]])}
    samples = [
        Sample(pooled((2, 3, 4, 5), **window, output_size=[9, 15]), name="a-row-left-over"),
        Sample(pooled((1, 2, 3, 3), **window, paddings=[1, 1], output_size=[4, 7]), name="padded"),
        Sample(
            {**overlapping, **window, "strides": [1, 1], "output_size": [2, 5]},
            name="repeated-index",
        ),
        Sample(
            pooled((1, 1, 2, 2), ksize=[3, 2], unpooling_type="max", output_size=[6, 4]),
            name="tall-windows",
        ),
    ]


class TestUnpool3d(OpSweep):
    op_type = "unpool3d"
    reference = unpool
    takes = values_and_places("n c d h w")
    window = {"ksize": [2, 2, 3]}
    padded = pooled((1, 2, 3, 2, 2), **window, paddings=[1, 0, 1], output_size=[4, 4, 4])
    samples = [
        Sample(pooled((2, 3, 2, 3, 3), **window, output_size=[5, 6, 9]), name="a-plane-left-over"),
        Sample(padded, name="padded"),
        Sample(
            pooled((1, 1, 2, 2, 1), ksize=[3, 1, 2], output_size=[6, 2, 2]), name="deep-windows"
        ),
    ]
