"""From levels to values: the fake_dequantize family, dequantize_abs_max and dequantize_log."""

import numpy as np

from optest import Input, OpSweep, Sample

from .levels import along, top_level

EVERY_LEVEL = np.arange(-128, 128, dtype=np.int8).reshape(16, 16)


class OneScale(OpSweep):
    domain = {"Scale": (0.5, 4)}
    valid = {}
    no_gradient = ["X", "Scale"]

    def reference(x, scale, max_range):
        return x * scale.item() / max_range


class TestFakeDequantizeMaxAbs(OneScale):
    op_type = "fake_dequantize_max_abs"
    takes = {"X": "*shape", "Scale": "1"}
    samples = [{"X": (4, 5, 6), "Scale": (1,), "max_range": top} for top in (127.0, 7.0)]
    prepare = {"X": lambda x: np.round(3 * x)}


class TestDequantizeAbsMax(OneScale):
    op_type = "dequantize_abs_max"
    takes = {"X": "*shape", "Scale": Input("1", dtype="float32")}
    samples = [
        {"X": (4, 5), "Scale": (1,), "max_range": 15.0},
        Sample({"X": EVERY_LEVEL, "Scale": (1,), "max_range": 127.0}, "every-level", "int8"),
    ]


class TestDequantizeLog(OpSweep):
    op_type = "dequantize_log"
    takes = {"X": "*shape", "Dict": Input("128", dtype="float32")}
    samples = [
        {"X": (4, 5), "Dict": (128,)},
        Sample({"X": EVERY_LEVEL, "Dict": (128,)}, name="every-level"),
    ]
    no_gradient = ["Dict"]

    def reference(x, table):
        """The top bit is the sign, and the others are an index."""
        return np.where(x < 0, -1, 1) * table.reshape(128)[x & 127]


class TestFakeChannelWiseDequantizeMaxAbs(OpSweep):
    op_type = "fake_channel_wise_dequantize_max_abs"
    takes = {"X": "*before:quant_axis channels *after", "Scales": "channels"}
    product = {"quant_axis": 1, "quant_bits": [8, 4]}  # of weights and activations
    samples = [
        {"X": (4, 5, 6), "Scales": [(4,)], "quant_axis": 0, "quant_bits": [8]},
        {"X": (2, 3, 4), "Scales": [(3,)], "quant_axis": 1, "quant_bits": [4]},
        {"X": (4, 5, 6), "Scales": [(5,), (1,)], **product},
        {"X": (2, 3, 4), "Scales": [(4,), (1,)], **product, "x_num_col_dims": 2},
    ]
    domain = {"Scales": (0.5, 4)}
    valid = {}
    prepare = {"X": lambda x: np.round(3 * x)}
    no_gradient = ["X", "Scales"]

    def reference(x, scales, quant_axis, quant_bits, x_num_col_dims=1):
        if len(scales) != len(quant_bits):
            raise NotImplementedError("each scale has its number of bits")
        by_channel = along(scales[0], x, x_num_col_dims if scales[1:] else quant_axis)
        return x * by_channel * np.prod(scales[1:]) / np.prod(top_level(np.array(quant_bits)))
