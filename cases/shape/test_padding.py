import numpy as np

from cases.shape.chosen import FEW_DTYPES, ChosenInputs
from optest import OpSweep


class TestPad(OpSweep):
    op_type = "pad"
    dtypes = FEW_DTYPES
    samples = [
        {"X": (10, 12), "paddings": [1, 2, 0, 3], "pad_value": 2.0},
        {"X": (2, 3, 4), "paddings": [0, 0, 2, 1, 0, 0], "pad_value": -0.5},
    ]

    def reference(x, paddings, pad_value):
        return np.pad(x, np.reshape(paddings, (x.ndim, 2)), constant_values=pad_value)


class TestPad3d(ChosenInputs):
    op_type = "pad3d"

    def reference(x, paddings, mode, data_format, value):
        """The paddings start with the last spatial axis."""
        widths = dict(zip("WHD", np.reshape(paddings, (3, 2)), strict=True))
        widths = [widths.get(axis, (0, 0)) for axis in data_format]
        if mode == "constant":
            return np.pad(x, widths, constant_values=value)
        return np.pad(x, widths, {"replicate": "edge", "circular": "wrap"}.get(mode, mode))

    def pad(self, mode, data_format):
        """Reflection's widest padding, which is one less than the size, is among these."""
        x = self.normal(*({"N": 2, "C": 2, "D": 3, "H": 4, "W": 5}[axis] for axis in data_format))
        paddings = [1, 4, 3, 0, 2, 1]
        self.check({"X": x}, paddings=paddings, mode=mode, data_format=data_format, value=1.5)

    def test_constant(self):
        self.pad("constant", "NCDHW")

    def test_constant_channels_last(self):
        self.pad("constant", "NDHWC")

    def test_reflect(self):
        self.pad("reflect", "NCDHW")

    def test_reflect_channels_last(self):
        self.pad("reflect", "NDHWC")

    def test_replicate(self):
        self.pad("replicate", "NCDHW")

    def test_replicate_channels_last(self):
        self.pad("replicate", "NDHWC")

    def test_circular(self):
        self.pad("circular", "NCDHW")

    def test_circular_channels_last(self):
        self.pad("circular", "NDHWC")
