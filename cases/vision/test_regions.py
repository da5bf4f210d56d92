"""Pooling over regions of interest."""

import numpy as np

from cases.nn.examples import Examples
from cases.nn.windows import adaptive_spans, reduce_spans
from cases.vision.sampling import interpolate

# As x1, y1, x2, y2, on images 8 high and 7 wide: inside, overlapping it, at the border, and tiny.
BOXES = np.array([[1, 0.75, 4.75, 5.25], [2.25, 2, 6, 7], [3, 4.25, 7.25, 8], [2, 3, 2.25, 3.25]])
COUNTS = np.array([1, 3], np.int32)


def nearest(values):
    return np.floor(values + 0.5).astype(int)


def regions(x, boxes, counts):
    """Each box's image, and its first and last corner as (y, x)."""
    return zip(np.repeat(x, counts, axis=0), boxes[:, [1, 0]], boxes[:, [3, 2]], strict=True)


class RegionPooling(Examples):
    no_gradient = ["ROIs"]

    def pool(self, dtype=np.float64, channels=2, boxes=BOXES, spatial_scale=1.0, **attrs):
        tensors = {"X": (2, channels, 8, 7), "ROIs": boxes / spatial_scale, "RoisNum": COUNTS}
        bins = {"pooled_height": 2, "pooled_width": 4}
        self.check(dtype, **tensors, **bins, spatial_scale=spatial_scale, **attrs)


class TestRoiAlign(RegionPooling):
    op_type = "roi_align"
    large = BOXES[[0, 1, 2, 0]]

    def reference(
        x, boxes, counts, pooled_height, pooled_width, spatial_scale, sampling_ratio, aligned
    ):
        bins, sizes, out = np.array([pooled_height, pooled_width]), np.array(x.shape[2:]), []
        for image, first, last in regions(x, boxes * spatial_scale - 0.5 * aligned, counts):
            extent = last - first if aligned else np.maximum(last - first, 1)
            each = (
                np.ceil(extent / bins).astype(int) if sampling_ratio < 0 else [sampling_ratio] * 2
            )
            shares = (np.moveaxis(np.indices(bins * each), 0, -1) + 0.5) / (bins * each)
            points = (first + extent * shares).clip(0, sizes - 1)
            values = interpolate(image, np.moveaxis(points, -1, 0))
            out.append(reduce_spans(np.mean, values, adaptive_spans(bins * each, bins)))
        return np.array(out)

    def test_aligned(self):
        self.pool(boxes=self.large, sampling_ratio=2, aligned=True)

    def test_aligned_box_smaller_than_a_pixel(self):
        self.pool(sampling_ratio=2, aligned=True)

    def test_adaptive_sampling_and_scale(self):
        self.pool(spatial_scale=0.5, sampling_ratio=-1, aligned=False)

    def test_float32(self):
        self.pool(np.float32, boxes=self.large, sampling_ratio=-1, aligned=True)


class TestRoiPool(RegionPooling):
    op_type = "roi_pool"
    inside = BOXES.clip(0, [6, 7, 6, 7])

    def reference(x, boxes, counts, pooled_height, pooled_width, spatial_scale):
        out = []
        for image, first, last in regions(x, nearest(boxes * spatial_scale), counts):
            region = image[:, first[0] : last[0] + 1, first[1] : last[1] + 1]
            spans = adaptive_spans(region.shape[1:], [pooled_height, pooled_width])
            out.append(reduce_spans(np.max, region, spans))
        return np.array(out)

    def test_overlapping_regions(self):
        self.pool(boxes=self.inside)

    def test_scale_in_float32(self):
        self.pool(np.float32, boxes=self.inside, spatial_scale=0.5)


class TestPsroiPool(RegionPooling):
    op_type = "psroi_pool"
    inside = BOXES.clip(0, [6, 7, 6, 7])

    def reference(x, boxes, counts, pooled_height, pooled_width, spatial_scale, output_channels):
        bins, out = (pooled_height, pooled_width), []
        whole = nearest(boxes) + np.array([0, 0, 1, 1])  # a box includes its last pixel
        for image, first, last in regions(x, whole * spatial_scale, counts):
            cuts = map(np.linspace, first, last, np.add(bins, 1))
            spans = [np.c_[np.floor(c[:-1]), np.ceil(c[1:])].astype(int) for c in cuts]
            means = reduce_spans(np.mean, image, spans).reshape(output_channels, *bins, *bins)
            out.append(np.einsum("cijij->cij", means))  # each bin has a channel of its own
        return np.array(out)

    def test_overlapping_regions(self):
        self.pool(channels=16, boxes=self.inside, output_channels=2)

    def test_one_output_channel(self):
        self.pool(channels=8, boxes=self.inside, output_channels=1)

    def test_scale_in_float32(self):
        self.pool(np.float32, 16, self.inside, spatial_scale=0.5, output_channels=2)
