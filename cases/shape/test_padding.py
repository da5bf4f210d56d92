"""pad and pad3d."""

import numpy as np

from optest import OpSweep, Sample


class TestPad(OpSweep):
    op_type = "pad"
    takes = {"X": "m n", "pad_value": np.number}
    samples = [
        {"X": (10, 12), "paddings": [1, 2, 0, 3], "pad_value": 2.0},
        {"X": (2, 3, 4), "paddings": [0, 0, 2, 1, 0, 0], "pad_value": -0.5},
    ]
    refuses = [{"X": (2, 3), "paddings": [1, 1], "pad_value": 0.0}]

    def reference(x, paddings, pad_value):
        return np.pad(x, np.reshape(paddings, (x.ndim, 2)), constant_values=pad_value)


MODES, FORMATS = ["constant", "reflect", "replicate", "circular"], ["NCDHW", "NDHWC"]


def padded(mode, data_format, width=5):
    """Reflection's widest padding, which is one less than the size, is among these."""
    shape = tuple({"N": 2, "C": 2, "D": 3, "H": 4, "W": width}[axis] for axis in data_format)
    attrs = {"paddings": [1, 4, 3, 0, 2, 1], "mode": mode, "data_format": data_format, "value": 2.0}
    return Sample({"X": shape} | attrs, f"{mode}-{data_format}")


class TestPad3d(OpSweep):
    op_type = "pad3d"
    takes = {"X": "n c d h w", "mode": MODES, "data_format": FORMATS}
    samples = [padded(mode, data_format) for mode in MODES for data_format in FORMATS]
    samples += [
        Sample(
            padded("circular", "NCDHW").arguments | {"paddings": [2, 0, 0, 1, 0, 2]}, "other-sides"
        )
    ]
    refuses = [padded("reflect", "NCDHW", width=4)]

    def reference(x, paddings, mode, data_format, value):
        """The paddings start with the last spatial axis."""
        if min(paddings) < 0:
            raise NotImplementedError("it is not said what a negative padding does")
        widths = dict(zip("WHD", np.reshape(paddings, (3, 2)), strict=True))
        widths = [widths.get(axis, (0, 0)) for axis in data_format]
        if mode == "constant":
            return np.pad(x, widths, constant_values=value)
        if mode == "reflect" and np.any(np.max(widths, 1) >= np.maximum(x.shape, 1)):
            raise ValueError("a reflection must be shorter than the axis")
        return np.pad(x, widths, {"replicate": "edge", "circular": "wrap"}.get(mode, mode))
