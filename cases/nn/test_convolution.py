import numpy as np
import paddle

from cases.nn.examples import Examples
from cases.nn.windows import (
    apply_filters,
    either_layout,
    in_groups,
    margins,
    overlap_add,
    patches,
    reach_of,
)
from optest import OpSweep


@either_layout
def convolve(
    x, weights, strides=1, paddings=None, dilations=1, groups=1, padding_algorithm="EXPLICIT"
):
    kernel = weights.shape[2:]
    strides = np.broadcast_to(strides, len(kernel))
    pads = margins(x.shape[2:], reach_of(kernel, dilations), strides, paddings, padding_algorithm)
    return apply_filters(patches(x, kernel, strides, pads, dilations), weights, groups)


@either_layout
def convolve_transposed(
    x, weights, strides=1, paddings=None, dilations=1, groups=1, output_padding=0, **attrs
):
    kernel, counts = weights.shape[2:], np.array(x.shape[2:])
    if 0 in (*kernel, *counts):
        raise ValueError("there is no window")
    strides, reach = np.broadcast_to(strides, len(kernel)), reach_of(kernel, dilations)
    pads = margins(counts * strides, reach, strides, paddings, attrs.get("padding_algorithm"))
    sizes = attrs.get("output_size", (counts - 1) * strides + reach - pads.sum(1) + output_padding)
    flat = in_groups(weights.reshape(*weights.shape[:2], np.prod(kernel)), 0, groups)
    pieces = np.einsum("ngc...,gcok->ngok...", in_groups(x, 1, groups), flat)
    pieces = pieces.reshape(len(x), groups * weights.shape[1], *pieces.shape[3:])
    return overlap_add(pieces, np.array(sizes), kernel, strides, pads, dilations)


class TestConv2d(OpSweep):
    op_type = "conv2d"
    reference = convolve
    plain = {"Input": (2, 4, 6, 6), "Filter": (5, 4, 3, 3)}
    oblong = {"Input": (2, 4, 7, 6), "Filter": (6, 4, 3, 2)}
    grouped = {"Input": (2, 4, 7, 6), "Filter": (6, 2, 3, 2), "groups": 2}
    samples = [
        plain,
        {**oblong, "strides": [2, 3], "paddings": [1, 2]},
        {**oblong, "paddings": [0, 2, 1, 0]},
        {**oblong, "strides": [2, 1], "padding_algorithm": "SAME"},
        {**oblong, "dilations": [2, 2], "padding_algorithm": "SAME"},
        {**oblong, "paddings": [1, 1], "padding_algorithm": "VALID"},
        {**grouped, "dilations": [2, 3]},
        {**grouped, "Input": (2, 7, 6, 4), "paddings": [1, 0], "data_format": "NHWC"},
        {**plain, "Filter": (5, 4, 1, 1)},
        {**plain, "paddings": [1, 1]},
        {"Input": (2, 4, 2, 1), "Filter": (5, 4, 3, 3), "paddings": [1, 1]},
    ]


class Convolution(Examples):
    output_names = ["Output"]
    reference = convolve


class TestConv3d(Convolution):
    op_type = "conv3d"

    def test_strides_and_uneven_padding(self):
        geometry = {"strides": [1, 2, 3], "paddings": [1, 0, 0, 2, 1, 1]}
        self.check(Input=(2, 2, 3, 4, 5), Filter=(3, 2, 2, 3, 2), **geometry)

    def test_dilated_groups_channels_last(self):
        attrs = {"dilations": [2, 1, 2], "groups": 2, "data_format": "NDHWC"}
        self.check(Input=(1, 4, 3, 5, 4), Filter=(6, 2, 2, 3, 2), **attrs)

    def test_same_padding_in_float32(self):
        attrs = {"strides": [2, 1, 2], "padding_algorithm": "SAME"}
        self.check(np.float32, Input=(2, 2, 3, 4, 5), Filter=(3, 2, 2, 3, 2), **attrs)


class TestDepthwiseConv2d(Convolution):
    op_type = "depthwise_conv2d"

    def test_strides_and_padding(self):
        self.check(
            Input=(2, 3, 6, 5), Filter=(3, 1, 3, 2), groups=3, strides=[2, 1], paddings=[1, 2]
        )

    def test_two_filters_a_channel_channels_last(self):
        attrs = {"groups": 3, "dilations": [2, 1], "data_format": "NHWC"}
        self.check(Input=(2, 6, 5, 3), Filter=(6, 1, 3, 2), **attrs)

    def test_same_padding_in_float32(self):
        attrs = {"groups": 3, "padding_algorithm": "SAME"}
        self.check(np.float32, Input=(2, 3, 6, 5), Filter=(3, 1, 3, 2), **attrs)


class TestConv1d(Examples):
    python_api = paddle.nn.functional.conv1d

    @either_layout
    def reference(x, weight, bias=0, stride=1, padding=0, dilation=1, groups=1):
        y = convolve(x, weight, strides=stride, paddings=padding, dilations=dilation, groups=groups)
        return y + np.reshape(bias, (-1, 1))

    def test_bias_stride_and_uneven_padding(self):
        self.check(x=(3, 4, 9), weight=(5, 4, 3), bias=(5,), stride=2, padding=[2, 1])

    def test_dilated_groups_channels_last(self):
        self.check(x=(3, 9, 4), weight=(6, 2, 3), dilation=2, groups=2, data_format="NLC")

    def test_depthwise(self):
        self.check(x=(3, 4, 9), weight=(4, 1, 3), padding=1, groups=4)


class TestConv2dTranspose(OpSweep):
    op_type = "conv2d_transpose"
    reference = convolve_transposed
    oblong = {"Input": (2, 4, 5, 3), "Filter": (4, 3, 3, 2)}
    last = {**oblong, "Input": (2, 5, 3, 4), "data_format": "NHWC"}
    samples = [
        {"Input": (2, 4, 5, 5), "Filter": (4, 3, 3, 3)},
        {**oblong, "strides": [2, 3], "paddings": [1, 0], "output_padding": [1, 2]},
        {**oblong, "strides": [2, 2], "output_size": [12, 6]},
        {**oblong, "groups": 2, "dilations": [2, 3], "paddings": [0, 2, 1, 0]},
        {**oblong, "padding_algorithm": "SAME"},
        {**last, "strides": [2, 1]},
        {**last, "groups": 2},
        {**last, "paddings": [1, 1]},
    ]


class TransposedConvolution(Convolution):
    reference = convolve_transposed


class TestConv3dTranspose(TransposedConvolution):
    op_type = "conv3d_transpose"
    weights = (4, 2, 2, 3, 2)

    def test_strides_and_padding(self):
        attrs = {"strides": [2, 1, 3], "paddings": [1, 0, 1], "output_padding": [1, 0, 2]}
        self.check(Input=(2, 4, 3, 2, 3), Filter=self.weights, **attrs)

    def test_dilated_groups_in_float32(self):
        attrs = {"dilations": [2, 1, 2], "groups": 2}
        self.check(np.float32, Input=(2, 4, 3, 2, 3), Filter=self.weights, **attrs)

    def test_groups_channels_last(self):
        self.check(Input=(2, 3, 2, 3, 4), Filter=self.weights, groups=2, data_format="NHWC")


class TestDepthwiseConv2dTranspose(TransposedConvolution):
    op_type = "depthwise_conv2d_transpose"

    def test_strides_and_padding(self):
        self.check(
            Input=(2, 3, 4, 5), Filter=(3, 1, 3, 2), groups=3, strides=[2, 3], paddings=[1, 0]
        )

    def test_channels_last(self):
        self.check(Input=(2, 4, 5, 3), Filter=(3, 1, 3, 2), groups=3, data_format="NHWC")
