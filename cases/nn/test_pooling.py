"""pool2d, pool3d and lp_pool2d, and the functions max_pool*d and adaptive_avg_pool1d."""

from functools import partial

import numpy as np

from optest import OpSweep, Sample

from ..slopes import gradients_of
from .pooling import maxima_and_places, pooling_spans, windows
from .windows import either_layout, reduce_spans

MAX, MEAN = {"pooling_type": "max"}, {"pooling_type": "avg"}
MODES = {"ceil_mode": [False, True], "padding_algorithm": ["EXPLICIT", "SAME", "VALID"]}


@either_layout
def pool(x, pooling_type, exclusive=True, **geometry):
    if pooling_type not in ("max", "avg"):
        raise ValueError("there is no such pooling")
    spans = pooling_spans(x.shape[2:], **geometry)
    if pooling_type == "max" or exclusive:
        return reduce_spans(np.max if pooling_type == "max" else np.mean, x, spans)
    widths = np.meshgrid(*(np.ptp(axis, axis=1) for axis in spans), indexing="ij")
    return reduce_spans(np.sum, x, spans) / np.prod(widths, axis=0)


def samples_of(kind):
    oblong = {"X": (2, 3, 6, 5), **kind, "ksize": [3, 2]}
    return [
        {"X": (3, 3, 4, 4), **kind, "ksize": [2, 2]},
        {**oblong, "strides": [2, 1], "paddings": [1, 1]},
        {**oblong, "strides": [2, 2], "ceil_mode": True},
        {**oblong, "strides": [2, 2], "padding_algorithm": "SAME"},
        {**oblong, "paddings": [0, 2, 1, 0], "data_format": "NHWC"},
        {**oblong, "ksize": [4, 3], "adaptive": True},
        {**oblong, "global_pooling": True},
    ]


class TestMaxPool2d(OpSweep):
    op_type = "pool2d"
    reference = pool
    takes = {"X": "n c h w", **windows(2), **MODES}
    samples = [
        *samples_of(MAX),
        {"X": np.array([[[[-1e300, -1e200], [-1e100, -1e250]]]]), **MAX, "ksize": [1, 2]},
    ]


class TestMeanPool2d(OpSweep):
    op_type = "pool2d"
    reference = pool
    takes = {"X": "n c h w", **windows(2), **MODES}
    with_padding = {"X": (2, 3, 6, 5), **MEAN, "ksize": [3, 2], "exclusive": False}
    samples = [
        *samples_of(MEAN),
        {**with_padding, "paddings": [1, 1]},
        {**with_padding, "paddings": [0, 2, 1, 0]},
        {"X": (2, 3, 5, 4), **MEAN, "ksize": [4, 7], "adaptive": True, "data_format": "NHWC"},
    ]


class Pool3d(OpSweep):
    reference = pool
    takes = {"X": "n c d h w", **windows(3), **MODES}
    plain = {"X": (1, 2, 4, 5, 3), "ksize": [2, 3, 2]}
    padded = {**plain, "strides": [2, 1, 2], "paddings": [1, 1, 0]}
    last = {"X": (1, 4, 5, 3, 2), "ksize": [3, 2, 2], "data_format": "NDHWC"}


class TestMaxPool3d(Pool3d):
    op_type = "pool3d"
    samples = [
        {**Pool3d.plain, **MAX},
        {**Pool3d.padded, **MAX},
        {**Pool3d.last, **MAX, "strides": [2, 2, 1], "padding_algorithm": "SAME"},
        {**Pool3d.plain, **MAX, "global_pooling": True},
    ]


class TestMeanPool3d(Pool3d):
    op_type = "pool3d"
    samples = [
        {**Pool3d.plain, **MEAN},
        {**Pool3d.padded, **MEAN, "exclusive": False},
        {**Pool3d.padded, **MEAN, "ceil_mode": True},
        Sample({**Pool3d.last, **MEAN, "adaptive": True}, name="adaptive"),
        Sample(
            {
                "X": (1, 1, 1, 1, 1),
                "ksize": [2, 3, 2],
                "pooling_type": "avg",
                "exclusive": False,
                "padding_algorithm": "SAME",
            },
            "same-padding-is-counted",
        ),
        {**Pool3d.plain, **MEAN, "global_pooling": True},
    ]


@either_layout
def power_pool(x, pooling_type, kernel_size, norm_type, exclusive=True, **geometry):
    """A sum has no divisor, so `exclusive` changes nothing."""
    spans = pooling_spans(x.shape[2:], kernel_size, **geometry)
    return reduce_spans(np.sum, x**norm_type, spans) ** (1 / norm_type)


class TestLpPool2d(OpSweep):
    op_type = "lp_pool2d"
    reference = power_pool
    takes = {"x": "n c h w", **windows(2, "kernel_size"), **MODES, "norm_type": [1.0, 2.0, 4.0]}
    takes |= dict.fromkeys("nchw", range(13))  # the exact gradient takes one call for each element
    plain = {
        "x": (2, 3, 6, 5),
        "pooling_type": "lp",
        "kernel_size": [3, 2],
        "strides": [2, 1],
        "norm_type": 2.0,
    }
    positive = 1.25 + 0.75 * np.sin(np.arange(180.0)).reshape(2, 6, 5, 3)
    cubes = {**plain, "x": positive, "norm_type": 3.0, "ceil_mode": True, "data_format": "NHWC"}
    huge = np.linspace(1e25, 2e25, 6).reshape(1, 1, 3, 2)
    samples = [
        Sample(plain, name="euclidean"),
        Sample({**plain, "paddings": [1, 1]}, name="padded"),
        Sample({**plain, "x": huge}, name="squares-beyond-float32"),
        Sample(cubes, name="cubes", dtype="float32"),
        Sample({**plain, "x": np.zeros((1, 1, 3, 2))}, "window-of-zeros"),
        Sample({**plain, "global_pooling": True}, "global"),
    ]

    def reference_gradient(cotangents, outputs, x, **attrs):
        """The kernel takes its powers in float32, so its differences are coarse."""
        (slopes,) = gradients_of(partial(power_pool, **attrs), [x])(cotangents, outputs)
        return {"x": np.where((x == 0) & (attrs["norm_type"] > 1), 0, slopes)}


class TestLpPool2dInOtherModes(TestLpPool2d):
    small = {**TestLpPool2d.plain, "x": (1, 2, 5, 4)}
    samples = [
        Sample({**small, "adaptive": True}, "adaptive"),
        Sample({**small, "paddings": [1, 1], "exclusive": False}, "padding-counts"),
    ]
    dtypes, edges = ["float64"], False


class TestAdaptiveMeanPool1d(OpSweep):
    python_api = "paddle.nn.functional.adaptive_avg_pool1d"
    takes = {"x": "n c w", "output_size": range(1, 13)}
    samples = [{"x": (3, 4, 10), "output_size": 4}, {"x": (3, 4, 3), "output_size": 5}]

    def reference(x, output_size):
        return pool(x, **MEAN, ksize=[output_size], adaptive=True)


class MaxPoolFunction(OpSweep):
    shared = {
        "kernel_size": range(1, 4),
        "stride": range(1, 4),
        "padding": [0, 1, "SAME", "VALID"],
        "ceil_mode": [False, True],
        "return_mask": [False, True],
    }

    def reference(x, kernel_size, stride=None, padding=0, return_mask=False, **attrs):
        if padding == "VALID" and attrs.get("ceil_mode"):
            raise ValueError("a valid window does not reach beyond the end")
        ksize = np.broadcast_to(kernel_size, x.ndim - 2)
        attrs |= {"ksize": ksize, "strides": stride or ksize}
        if isinstance(padding, str):
            attrs["padding_algorithm"] = padding
        else:
            attrs["paddings"] = np.broadcast_to(padding, x.ndim - 2)
        if return_mask and attrs.pop("data_format", "NC").endswith("HWC"):
            raise ValueError("there is no mask if the channels come last")
        if return_mask:
            return maxima_and_places(x, pooling_spans(x.shape[2:], **attrs))
        return pool(x, **MAX, **attrs)


class TestFunctionalMaxPool1d(MaxPoolFunction):
    python_api = "paddle.nn.functional.max_pool1d"
    takes = {"x": "n c w", **MaxPoolFunction.shared}
    plain = {"x": (3, 4, 10), "kernel_size": 3}
    samples = [
        plain,
        {**plain, "stride": 2, "padding": 1, "return_mask": True},
        {**plain, "ceil_mode": True},
        {**plain, "padding": "SAME"},
    ]


class TestFunctionalMaxPool2d(MaxPoolFunction):
    python_api = "paddle.nn.functional.max_pool2d"
    takes = {"x": "n c h w", **MaxPoolFunction.shared}
    plain = {"x": (2, 3, 4, 5), "kernel_size": 2}
    samples = [
        plain,
        {**plain, "kernel_size": [3, 2], "stride": [2, 1], "padding": 1, "return_mask": True},
        {**plain, "ceil_mode": True, "data_format": "NHWC"},
        Sample({**plain, "ceil_mode": True, "return_mask": True}, name="mask-in-ceil-mode"),
        Sample({**plain, "padding": "SAME", "return_mask": True}, name="mask-with-same-padding"),
    ]
    refuses = [{**plain, "return_mask": True, "data_format": "NHWC"}]


class TestFunctionalMaxPool3d(MaxPoolFunction):
    python_api = "paddle.nn.functional.max_pool3d"
    takes = {"x": "n c d h w", **MaxPoolFunction.shared}
    plain = {"x": (1, 2, 4, 5, 3), "kernel_size": 2}
    samples = [
        plain,
        {**plain, "kernel_size": [2, 3, 2], "stride": 1, "padding": 1, "return_mask": True},
        {**plain, "ceil_mode": True, "data_format": "NDHWC"},
    ]
