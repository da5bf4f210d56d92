"""Resizing. Most sizes have ratios that float32 holds exactly."""

import numpy as np
import paddle

from cases.nn.examples import Examples
from cases.nn.windows import adaptive_spans, either_layout, reduce_spans
from optest import OpSweep

CENTRES = {"align_corners": False, "align_mode": 0}
ORIGINS = {"align_corners": False, "align_mode": 1}
CORNERS = {"align_corners": True}


def cubic(distance, a=-0.75):
    """Keys's kernel."""
    near = (a + 2) * distance**3 - (a + 3) * distance**2 + 1
    return np.where(distance <= 1, near, a * (distance**3 - 5 * distance**2 + 8 * distance - 4))


def neighbours(method, size, count, align_corners, align_mode):
    """For one axis: pairs of the source index and the weight of each output element."""
    ratio = (size - 1) / max(count - 1, 1) if align_corners else size / count
    source = ratio * np.arange(count)
    if method == "nearest":
        return [(np.floor(source + 0.5 * align_corners), np.ones(count))]
    if not align_corners and (align_mode == 0 or method == "bicubic"):
        source += (ratio - 1) / 2
    if method == "bicubic":
        return [(i, cubic(abs(source - i))) for i in np.floor(source) + np.c_[-1:3]]
    source = np.maximum(source, 0)
    return [(i, 1 - abs(source - i)) for i in np.floor(source) + np.c_[0:2]]


@either_layout
def resize(x, out_size=None, *, interp_method, align_corners, align_mode=1, scale=None, **sizes):
    if out_size is None:
        out_size = np.multiply(x.shape[2:], scale).astype(int) if scale else sizes.values()
    y = x
    for axis, (size, count) in enumerate(zip(x.shape[2:], out_size, strict=True), start=2):
        pairs = neighbours(interp_method, size, count, align_corners, align_mode)
        last = np.moveaxis(y, axis, -1)
        terms = [last.take(i.astype(int), -1, mode="clip") * weight for i, weight in pairs]
        y = np.moveaxis(sum(terms), -1, axis)
    return y.astype(x.dtype)


def samples_of(method, alignment):
    image = {"X": (2, 3, 6, 5), "interp_method": method}
    return [
        {**image, "X": (3, 3, 5, 5), "out_h": 8, "out_w": 4, **alignment},
        {**image, "out_h": 9, "out_w": 3, **CORNERS},
        {**image, "scale": [0.5, 2.0], **ORIGINS},
        {**image, "X": (2, 6, 5, 3), "out_h": 4, "out_w": 8, **alignment, "data_layout": "NHWC"},
        {**image, "OutSize": np.array([8, 4], np.int32), **alignment},
        {**image, "out_h": 7, "out_w": 11, **alignment},
    ]


class TestNearest(OpSweep):
    op_type = "nearest_interp_v2"
    reference = resize
    samples = samples_of("nearest", ORIGINS)


class TestBilinear(OpSweep):
    op_type = "bilinear_interp_v2"
    reference = resize
    samples = samples_of("bilinear", CENTRES)


class Resizing(Examples):
    reference = resize

    def resize(self, shape, dtype=np.float64, **attrs):
        self.check(dtype, X=shape, interp_method=self.method, **attrs)


class TestLinear(Resizing):
    op_type = "linear_interp_v2"
    method = "linear"

    def test_centres(self):
        self.resize((3, 4, 10), out_w=16, **CENTRES)

    def test_corners_channels_last(self):
        self.resize((3, 10, 4), out_w=5, **CORNERS, data_layout="NHWC")

    def test_scale_in_float32(self):
        self.resize((3, 4, 10), np.float32, scale=[1.5], **ORIGINS)


class TestBicubic(Resizing):
    op_type = "bicubic_interp_v2"
    method = "bicubic"

    def test_centres(self):
        self.resize((2, 3, 6, 5), out_h=8, out_w=4, **CENTRES)

    def test_corners_channels_last(self):
        self.resize((2, 6, 5, 3), out_h=9, out_w=3, **CORNERS, data_layout="NHWC")

    def test_scale_in_float32(self):
        self.resize((2, 3, 6, 5), np.float32, scale=[1.5, 2.0], **CENTRES)


class TestTrilinear(Resizing):
    op_type = "trilinear_interp_v2"
    method = "trilinear"

    def test_centres(self):
        self.resize((1, 2, 3, 6, 5), out_d=4, out_h=8, out_w=2, **CENTRES)

    def test_corners_channels_last(self):
        self.resize((1, 3, 6, 5, 2), out_d=5, out_h=9, out_w=3, **CORNERS, data_layout="NHWC")

    def test_scale_in_float32(self):
        self.resize((1, 2, 3, 6, 5), np.float32, scale=[2.0, 0.5, 2.0], **ORIGINS)


class FirstVersion:
    """The operators of Paddle 1, which saved models still hold. They have one scale."""

    def test_sizes(self):
        self.resize((2, 3, 6, 5), out_h=9, out_w=3, **CORNERS)

    def test_scale(self):
        self.resize((2, 3, 6, 5), scale=2.0, **CENTRES)


class TestFirstNearest(FirstVersion, Resizing):
    op_type = "nearest_interp"
    method = "nearest"


class TestFirstBilinear(FirstVersion, Resizing):
    op_type = "bilinear_interp"
    method = "bilinear"


class TestArea(Examples):
    python_api = paddle.nn.functional.interpolate

    @either_layout
    def reference(x, size, mode):
        return reduce_spans(np.mean, x, adaptive_spans(x.shape[2:], size))

    def test_images(self):
        self.check(x=(2, 3, 6, 5), size=[4, 3], mode="area")

    def test_images_channels_last(self):
        self.check(x=(2, 6, 5, 3), size=[4, 2], mode="area", data_format="NHWC")

    def test_volumes(self):
        self.check(x=(1, 2, 3, 6, 5), size=[2, 4, 7], mode="area", data_format="NCDHW")
