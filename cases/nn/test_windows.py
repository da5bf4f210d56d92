"""Convolution and pooling."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from optest import OpTest


def windows(x, size, strides, paddings, dilations=(1, 1), fill=0.0):
    """From [n, c, h, w] to [n, c, out_h, out_w, size_h, size_w]."""
    padded = np.pad(x, [(0, 0), (0, 0), *((p, p) for p in paddings)], constant_values=fill)
    reach = [(k - 1) * d + 1 for k, d in zip(size, dilations, strict=True)]
    every = sliding_window_view(padded, reach, axis=(2, 3))
    return every[:, :, :: strides[0], :: strides[1], :: dilations[0], :: dilations[1]]


class TestConv2d(OpTest):
    op_type = "conv2d"

    def convolve(self, layout="NCHW", dtype=np.float64, groups=1, **attrs):
        attrs = {"strides": [1, 1], "paddings": [0, 0], "dilations": [1, 1], **attrs}
        x = self.rng.normal(size=(2, 4, 7, 6)).astype(dtype)
        weights = self.rng.normal(size=(6, 4 // groups, 3, 2)).astype(dtype)
        patches = windows(x.astype(np.float64), (3, 2), **attrs)
        pairs = zip(np.split(patches, groups, 1), np.split(weights, groups), strict=True)
        y = np.concatenate([np.einsum("nchwij,ocij->nohw", *pair) for pair in pairs], axis=1)
        order = (0, 2, 3, 1) if layout == "NHWC" else (0, 1, 2, 3)
        self.inputs = {"Input": x.transpose(order), "Filter": weights}
        self.attrs = {**attrs, "groups": groups, "data_format": layout}
        self.outputs = {"Output": y.transpose(order).astype(dtype)}
        self.check_output()
        self.check_grad(["Input", "Filter"], "Output")

    def test_plain(self):
        self.convolve()

    def test_strides_and_padding(self):
        self.convolve(strides=[2, 3], paddings=[1, 2])

    def test_dilated_groups(self):
        self.convolve(groups=2, dilations=[2, 3])

    def test_channels_last(self):
        self.convolve("NHWC", paddings=[1, 0])

    def test_float32(self):
        self.convolve(dtype=np.float32)


class TestPool2d(OpTest):
    op_type = "pool2d"

    def pool(self, kind, reduce, fill, **attrs):
        x = self.rng.normal(size=(2, 3, 6, 5))
        geometry = {"strides": [2, 1], "paddings": [1, 1]}
        self.inputs = {"X": x}
        self.attrs = {"pooling_type": kind, "ksize": [3, 2], **geometry, **attrs}
        self.outputs = {"Out": reduce(windows(x, (3, 2), **geometry, fill=fill), axis=(4, 5))}
        self.check_output()
        # Paddle has a double gradient for the mean alone, and says so.
        self.check_grad(["X"], "Out", check_grad2=kind == "avg")

    def test_max_of_overlapping_windows(self):
        self.pool("max", np.max, -np.inf)

    def test_mean_without_the_padding(self):
        self.pool("avg", np.nanmean, np.nan, exclusive=True)

    def test_mean_with_the_padding(self):
        self.pool("avg", np.mean, 0.0, exclusive=False)
