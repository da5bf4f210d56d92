"""Pooling over regions of interest: roi_align, roi_pool and psroi_pool."""

import numpy as np

from optest import OpSweep, Sample

from ..nn.windows import adaptive_spans, reduce_spans
from .sampling import interpolate

# As x1, y1, x2, y2, on images 8 high and 7 wide: inside, overlapping it, at the border, and tiny.
BOXES = np.array([[1, 0.75, 4.75, 5.25], [2.25, 2, 6, 7], [3, 4.25, 7.25, 8], [2, 3, 2.25, 3.25]])
INSIDE = BOXES.clip(0, [6, 7, 6, 7])
COUNTS = np.array([1, 3], np.int32)


def nearest(values):
    return np.floor(values + 0.5).astype(int)


def regions(x, boxes, counts):
    """Each box's image, and its first and last corner as (y, x)."""
    return zip(np.repeat(x, counts, axis=0), boxes[:, [1, 0]], boxes[:, [3, 2]], strict=True)


def require_inside(x, corners):
    """The corners are pixels."""
    is_outside = (corners < 0) | (corners >= np.tile(x.shape[:1:-1], 2))
    if is_outside.any() or (corners[:, 2:] < corners[:, :2]).any():
        raise NotImplementedError("it is not said what a bin without a pixel holds")


def pooling(name, dtype="", channels=2, boxes=INSIDE, spatial_scale=1.0, **attrs):
    tensors = {"X": (2, channels, 8, 7), "ROIs": boxes / spatial_scale, "RoisNum": COUNTS}
    bins = {"pooled_height": 2, "pooled_width": 4}
    return Sample({**tensors, **bins, "spatial_scale": spatial_scale, **attrs}, name, dtype)


class RegionPooling(OpSweep):
    bins = {"pooled_height": range(1, 5), "pooled_width": range(1, 5)}
    # The samples' boxes are made for these images.
    takes = {"X": "n c h w", "n": [2], "h": [8], "w": [7], **bins}
    no_gradient = ["ROIs"]


class TestRoiAlign(RegionPooling):
    op_type = "roi_align"
    takes = {**RegionPooling.takes, "sampling_ratio": range(1, 5)}
    large = BOXES[[0, 1, 2, 0]]
    samples = [
        pooling("aligned", boxes=large, sampling_ratio=2, aligned=True),
        pooling("smaller-than-a-pixel", boxes=BOXES, sampling_ratio=2, aligned=True),
        pooling("adaptive-and-scaled", "", 2, BOXES, 0.5, sampling_ratio=-1, aligned=False),
        pooling("adaptive", "float32", boxes=large, sampling_ratio=-1, aligned=True),
    ]

    def reference(
        x, boxes, counts, pooled_height, pooled_width, spatial_scale, sampling_ratio, aligned
    ):
        bins, sizes, out = np.array([pooled_height, pooled_width]), np.array(x.shape[2:]), []
        for image, first, last in regions(x, boxes * spatial_scale - 0.5 * aligned, counts):
            extent = last - first if aligned else np.maximum(last - first, 1)
            if (extent <= 0).any():
                raise NotImplementedError("it is not said what a box without an area holds")
            each = (
                np.ceil(extent / bins).astype(int) if sampling_ratio <= 0 else [sampling_ratio] * 2
            )
            shares = (np.moveaxis(np.indices(bins * each), 0, -1) + 0.5) / (bins * each)
            points = first + extent * shares
            values = interpolate(image, np.moveaxis(points.clip(0, sizes - 1), -1, 0))
            values = np.where(((points >= -1) & (points <= sizes)).all(-1), values, 0)
            out.append(reduce_spans(np.mean, values, adaptive_spans(bins * each, bins)))
        return np.array(out).astype(x.dtype)


class TestRoiPool(RegionPooling):
    op_type = "roi_pool"
    samples = [pooling("overlapping"), pooling("scaled", "float32", spatial_scale=0.5)]
    not_compared = {"Argmax": "no one pixel holds a maximum"}

    def reference(x, boxes, counts, pooled_height, pooled_width, spatial_scale):
        """`Argmax` numbers the pixels of an image row by row."""
        require_inside(x, nearest(boxes * spatial_scale))

        def maxima(images):
            out = []
            for image, first, last in regions(images, nearest(boxes * spatial_scale), counts):
                region = image[:, first[0] : last[0] + 1, first[1] : last[1] + 1]
                spans = adaptive_spans(region.shape[1:], [pooled_height, pooled_width])
                out.append(reduce_spans(np.max, region, spans))
            return np.array(out)

        pixels = x.reshape(*x.shape[:2], x.shape[2] * x.shape[3])
        if not (np.diff(np.sort(pixels)) > 0).all():
            return maxima(x)
        order = pixels.argsort()
        ranks = maxima(order.argsort().reshape(x.shape))
        by_box = ranks.reshape(*ranks.shape[:2], pooled_height * pooled_width)
        argmax = np.take_along_axis(np.repeat(order, counts, axis=0), by_box, -1)
        return maxima(x), argmax.reshape(ranks.shape)


class TestPsroiPool(RegionPooling):
    op_type = "psroi_pool"
    takes = {
        **RegionPooling.bins,
        "X": "2 output_channels*pooled_height*pooled_width 8 7",
        "output_channels": range(1, 4),
    }
    samples = [
        pooling("overlapping", channels=16, output_channels=2),
        pooling("one-output-channel", channels=8, output_channels=1),
        pooling("scaled", "float32", 16, spatial_scale=0.5, output_channels=2),
        pooling("other-images", output_channels=1, X=(2, 8, 9, 10)),
    ]
    refuses = [pooling("too-few-channels", channels=15, output_channels=2)]

    def reference(x, boxes, counts, pooled_height, pooled_width, spatial_scale, output_channels):
        require_inside(x, np.floor(nearest(boxes) * spatial_scale))
        bins, out = (pooled_height, pooled_width), []
        whole = nearest(boxes) + np.array([0, 0, 1, 1])  # a box includes its last pixel
        for image, first, last in regions(x, whole * spatial_scale, counts):
            cuts = map(np.linspace, first, last, np.add(bins, 1))
            spans = [np.c_[np.floor(c[:-1]), np.ceil(c[1:])].astype(int) for c in cuts]
            means = reduce_spans(np.mean, image, spans).reshape(output_channels, *bins, *bins)
            out.append(np.einsum("cijij->cij", means))  # each bin has a channel of its own
        return np.array(out)
