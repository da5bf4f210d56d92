"""Activations that combine several elements: glu, swiglu and maxout."""

import numpy as np
from scipy import special

from optest import OpSweep, Sample


class TestGlu(OpSweep):
    python_api = "paddle.nn.functional.glu"
    takes = {"x": "*before:axis 2*half *after"}
    samples = [{"x": (10, 12), "axis": 1}, {"x": (3, 4, 5), "axis": 1}]
    refuses = [{"x": (3, 5), "axis": 1}]

    def reference(x, axis):
        content, gate = np.split(x, 2, axis)
        return content * special.expit(gate)


class TestSwiglu(OpSweep):
    op_type = "swiglu"
    takes = {"x": "*rows n", "y": "*rows n"}
    samples = [{"x": (10, 10), "y": (10, 10)}, {"x": (2, 3, 8)}]
    refuses = [{"x": (2, 5)}]

    def reference(x, y=None):
        if y is None:
            x, y = np.split(x, 2, axis=-1)
        if x.shape != y.shape:
            raise ValueError("the gate does not broadcast")
        return x * special.expit(x) * y


class TestMaxout(OpSweep):
    op_type = "maxout"
    takes = {"X": "n groups*c h w", "groups": range(2, 6), "axis": [1]}
    samples = [
        {"X": (2, 6, 3, 4), "groups": 3, "axis": 1},
        {"X": (2, 3, 4, 6), "groups": 2, "axis": -1},
        Sample(
            {"X": -1e39 * np.linspace(1, 2, 16).reshape(1, 4, 2, 2), "groups": 2, "axis": 1},
            name="beyond-float32",
        ),
    ]
    refuses = [{"X": (2, 5, 3, 4), "groups": 2, "axis": 1}]

    def reference(x, groups, axis):
        x = np.moveaxis(x, axis, -1)
        return np.moveaxis(x.reshape(*x.shape[:3], x.shape[3] // groups, groups).max(-1), -1, axis)
