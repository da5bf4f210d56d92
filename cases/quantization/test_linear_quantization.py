"""Quantisation with a given scale, which is the value of the top level."""

import numpy as np

from cases.quantization.levels import along, draw_levels, draw_scales
from optest import OpTest


class Linear(OpTest):
    # Only training reads these.
    averages = dict.fromkeys(["InAccum", "InState"], np.ones(1, np.float32))

    def convert(self, x, expected, scales, axis=None, **attrs):
        zero_points = np.zeros(scales.shape, np.float32)
        self.inputs = {"X": np.float32(x), "Scale": scales, "ZeroPoint": zero_points}
        self.inputs |= self.averages
        self.attrs = {"quant_axis": -1 if axis is None else axis, **attrs}
        self.outputs = {"Y": np.float32(expected)}
        self.check_output()


class TestQuantizeLinear(Linear):
    op_type = "quantize_linear"

    def quantize(self, axis):
        (levels, x), scales = draw_levels(self.rng, 8), draw_scales(self.rng, axis)
        self.convert(x * along(scales, axis) / 127, levels, scales, axis)

    def test_one_scale(self):
        self.quantize(None)

    def test_first_axis(self):
        self.quantize(0)

    def test_second_axis(self):
        self.quantize(1)

    def test_half_rounds_to_even_and_large_values_saturate(self):
        self.convert([-2, -0.5, 0.5, 2], [-128, -64, 64, 127], np.ones(1, np.float32))

    def test_without_the_moving_averages(self):
        self.averages = {}
        self.quantize(None)

    def test_only_observing(self):
        x = self.rng.normal(size=(3, 4))
        self.convert(x, x, np.ones(1, np.float32), only_observer=True)


class TestDequantizeLinear(Linear):
    op_type = "dequantize_linear"

    def dequantize(self, axis):
        levels, scales = draw_levels(self.rng, 8)[0], draw_scales(self.rng, axis)
        self.convert(levels, levels * along(scales, axis) / 127, scales, axis)

    def test_one_scale(self):
        self.dequantize(None)

    def test_first_axis(self):
        self.dequantize(0)

    def test_second_axis(self):
        self.dequantize(1)
