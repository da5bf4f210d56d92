import numpy as np
import paddle

from cases.nn.examples import Examples, SinglePrecisionExamples
from cases.nn.pooling import pooling_spans
from cases.nn.windows import adaptive_spans, either_layout, reduce_spans
from optest import OpSweep

MAX, MEAN = {"pooling_type": "max"}, {"pooling_type": "avg"}


@either_layout
def pool(x, pooling_type, exclusive=True, **geometry):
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
    samples = [
        *samples_of(MAX),
        {"X": np.array([[[[-1e300, -1e200], [-1e100, -1e250]]]]), **MAX, "ksize": [1, 2]},
    ]


class TestMeanPool2d(OpSweep):
    op_type = "pool2d"
    reference = pool
    with_padding = {"X": (2, 3, 6, 5), **MEAN, "ksize": [3, 2], "exclusive": False}
    samples = [
        *samples_of(MEAN),
        {**with_padding, "paddings": [1, 1]},
        {**with_padding, "paddings": [0, 2, 1, 0]},
        {"X": (2, 3, 5, 4), **MEAN, "ksize": [4, 7], "adaptive": True, "data_format": "NHWC"},
    ]


class TestPool3d(Examples):
    op_type = "pool3d"
    reference = pool
    padded = {"X": (1, 2, 4, 5, 3), "ksize": [2, 3, 2], "strides": [2, 1, 2], "paddings": [1, 1, 0]}

    def test_max_of_overlapping_windows(self):
        self.check(**self.padded, **MAX)

    def test_mean_with_the_padding(self):
        self.check(**self.padded, **MEAN, exclusive=False)

    def test_mean_in_ceil_mode_in_float32(self):
        self.check(np.float32, **self.padded, **MEAN, ceil_mode=True)

    def test_adaptive_mean_channels_last(self):
        self.check(X=(1, 4, 5, 3, 2), **MEAN, ksize=[3, 2, 2], adaptive=True, data_format="NDHWC")

    def test_max_with_same_padding_channels_last(self):
        attrs = {"padding_algorithm": "SAME", "data_format": "NDHWC"}
        self.check(X=(1, 4, 5, 3, 2), **MAX, ksize=[3, 2, 2], strides=[2, 2, 1], **attrs)


class TestLpPool2d(SinglePrecisionExamples):
    op_type = "lp_pool2d"
    output_names = ["out"]
    attributes = {"pooling_type": "lp", "kernel_size": [3, 2], "strides": [2, 1]}

    @either_layout
    def reference(x, pooling_type, kernel_size, norm_type, **geometry):
        spans = pooling_spans(x.shape[2:], kernel_size, **geometry)
        return reduce_spans(np.sum, x**norm_type, spans) ** (1 / norm_type)

    def test_euclidean(self):
        self.check(x=(2, 3, 6, 5), **self.attributes, norm_type=2.0, paddings=[1, 1])

    def test_squares_beyond_float32(self):
        self.check(x=1e25 * self.rng.uniform(1, 2, (1, 1, 3, 2)), **self.attributes, norm_type=2.0)

    def test_cubes_in_ceil_mode_channels_last_in_float32(self):
        x, attrs = (
            self.rng.uniform(0.5, 2, (2, 6, 5, 3)),
            {"ceil_mode": True, "data_format": "NHWC"},
        )
        self.check(np.float32, x=x, **self.attributes, norm_type=3.0, **attrs)


class TestAdaptiveMeanPool1d(Examples):
    python_api = paddle.nn.functional.adaptive_avg_pool1d

    def reference(x, output_size):
        return reduce_spans(np.mean, x, adaptive_spans(x.shape[2:], [output_size]))

    def test_overlapping_windows(self):
        self.check(x=(3, 4, 10), output_size=4)

    def test_more_windows_than_elements(self):
        self.check(x=(3, 4, 3), output_size=5)
