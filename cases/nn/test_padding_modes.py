"""The functions pad and zeropad2d."""

import numpy as np

from optest import OpSweep, Sample

from .windows import either_layout, require_a_layout_of

NUMPY_MODES = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


@either_layout
def pad_images(x, pad, mode="constant", value=0.0):
    if min(pad) < 0 or (len(pad) % 2 == 0 and len(pad) != 2 * (x.ndim - 2)):
        raise NotImplementedError("the reference neither crops, nor pads other axes")
    widths = [(0, 0), (0, 0), *np.reshape(pad, (-1, 2))[::-1]]  # the last axis comes first
    if mode == "constant":
        return np.pad(x, widths, constant_values=value)
    if mode == "reflect" and (np.max(widths[2:], 1) >= x.shape[2:]).any():
        raise ValueError("there is not enough to reflect")
    return np.pad(x, widths, NUMPY_MODES[mode])


class TestFunctionalPad(OpSweep):
    python_api = "paddle.nn.functional.pad"
    takes = {"x": "n c h w", "mode": ["constant", *NUMPY_MODES], "value": np.number}
    every_axis = {"x": (3, 4), "pad": [1, 2, 0, 3], "mode": "constant"}
    samples = [
        {"x": (2, 3, 4, 5), "pad": [1, 2, 0, 3], "mode": "constant", "value": 1.5},
        {"x": (2, 3, 4, 5), "pad": [4, 2, 0, 3], "mode": "reflect"},
        {
            "x": (1, 2, 3, 4, 5),
            "pad": [1, 2, 0, 3, 2, 1],
            "mode": "reflect",
            "data_format": "NCDHW",
        },
        {"x": (2, 4, 5, 3), "pad": [6, 2, 0, 3], "mode": "replicate", "data_format": "NHWC"},
        {"x": (4, 5, 6), "pad": [6, 2], "mode": "circular", "data_format": "NCL"},
        every_axis,
        Sample({**every_axis, "pad_from_left_axis": False}, since="3.0"),
    ]
    refuses = [{"x": (2, 3, 4, 5), "pad": [5, 2, 0, 3], "mode": "reflect"}]

    def reference(x, pad, pad_from_left_axis=True, **attrs):
        is_constant = attrs.get("mode", "constant") == "constant"
        if len(pad) != 2 * x.ndim or min(pad, default=0) < 0 or not is_constant:
            require_a_layout_of(x, attrs.get("data_format"))
            return pad_images(x, pad, **attrs)
        widths = np.reshape(pad, (-1, 2))[:: 1 if pad_from_left_axis else -1]
        return np.pad(x, widths, constant_values=attrs.get("value", 0))


class TestZeropad2d(OpSweep):
    python_api = "paddle.nn.functional.zeropad2d"
    takes = {"x": "n c h w", "padding": [[0] * 4, [2, 0, 1, 1]], "data_format": ["NCHW", "NHWC"]}
    samples = [
        {"x": (2, 3, 4, 5), "padding": [1, 2, 0, 3]},
        {"x": (2, 4, 5, 3), "padding": [0, 1, 2, 1], "data_format": "NHWC"},
    ]

    def reference(x, padding, **layout):
        return pad_images(x, padding, **layout)
