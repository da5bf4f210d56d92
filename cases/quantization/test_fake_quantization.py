"""Quantisation to levels that stay floats, with the largest magnitude as the scale."""

import numpy as np

from cases.quantization.levels import along, draw_levels, draw_scales, top_level
from optest import OpTest


class TestFakeQuantizeAbsMax(OpTest):
    op_type = "fake_quantize_abs_max"
    axis = None

    def result(self, levels, step):
        return levels

    def check(self, x, levels, scales, bits, **attrs):
        step = along(scales, self.axis) / top_level(bits)
        self.inputs = {"X": (x * step).astype(np.float32)}
        self.attrs = {"bit_length": bits, "quant_axis": self.axis, **attrs}
        if self.axis is None:
            del self.attrs["quant_axis"]
        self.outputs = {"Out": self.result(levels, step).astype(np.float32), "OutScale": scales}
        self.check_output()

    def quantize(self, bits):
        levels, x = draw_levels(self.rng, bits)
        self.check(x, levels, draw_scales(self.rng, self.axis), bits)

    def test_8_bits(self):
        self.quantize(8)

    def test_4_bits(self):
        self.quantize(4)

    def test_all_zeros(self):
        zeros = np.zeros((1, 3, 4))
        self.check(zeros, zeros, np.zeros(1, np.float32), 8)

    def test_half_rounds_away_from_zero(self):
        x = np.array([[[-0.5, 0.5, 0.25, 1]]])
        self.check(x, np.array([[[-1, 1, 0, 1]]]), np.ones(1, np.float32), 2)

    def test_half_rounds_to_even(self):
        self.since = "3.0"
        x = np.array([[[-0.5, 0.5, 0.75, 1]]])
        self.check(x, np.array([[[0, 0, 1, 1]]]), np.ones(1, np.float32), 2, round_type=0)


class ByChannel:
    axis = 0

    def test_second_axis(self):
        self.axis = 1
        self.quantize(8)


class AndBack:
    def result(self, levels, step):
        return levels * step

    def test_gradient_passes_straight_through(self):
        self.quantize(8)
        self.check_grad(["X"], "Out", user_defined_grads=lambda cotangents, _: cotangents["Out"])


class TestFakeChannelWiseQuantizeAbsMax(ByChannel, TestFakeQuantizeAbsMax):
    op_type = "fake_channel_wise_quantize_abs_max"


class TestFakeQuantizeDequantizeAbsMax(AndBack, TestFakeQuantizeAbsMax):
    op_type = "fake_quantize_dequantize_abs_max"


class TestFakeChannelWiseQuantizeDequantizeAbsMax(ByChannel, AndBack, TestFakeQuantizeAbsMax):
    op_type = "fake_channel_wise_quantize_dequantize_abs_max"


class TestFakeDequantizeMaxAbs(OpTest):
    op_type = "fake_dequantize_max_abs"

    def dequantize(self, bits, dtype):
        levels, scale = draw_levels(self.rng, bits)[0].astype(dtype), np.array([2.75], dtype)
        self.inputs = {"X": levels, "Scale": scale}
        self.attrs = {"max_range": float(top_level(bits))}
        self.outputs = {"Out": levels * scale / top_level(bits)}
        self.check_output()

    def test_8_bits(self):
        self.dequantize(8, np.float64)

    def test_4_bits_in_float32(self):
        self.dequantize(4, np.float32)


class TestFakeChannelWiseDequantizeMaxAbs(OpTest):
    op_type = "fake_channel_wise_dequantize_max_abs"

    def dequantize(self, axis, scales, bits):
        levels = draw_levels(self.rng, 8)[0]
        self.inputs = {"X": levels, "Scales": scales}
        self.attrs = {"quant_axis": axis, "quant_bits": bits}
        for scale, each in zip(scales, bits, strict=True):
            levels = levels * along(scale, axis) / top_level(each)
        self.outputs = {"Out": levels}
        self.check_output()

    def test_weights(self):
        self.dequantize(0, [draw_scales(self.rng, 0)], [8])

    def test_product_of_weights_and_activations(self):
        self.dequantize(1, [draw_scales(self.rng, 1), draw_scales(self.rng, None)], [8, 4])
