"""Activations that combine several elements."""

import numpy as np
from scipy import special

from optest import OpSweep, OpTest


class TestPrelu(OpSweep):
    op_type = "prelu"
    samples = [
        {"X": (2, 3, 5, 5), "Alpha": (3,), "mode": "channel"},
        {"X": (2, 4, 5, 3), "Alpha": (3,), "mode": "channel", "data_format": "NHWC"},
        {"X": (4, 3), "Alpha": (3,), "mode": "channel"},
        {"X": (4, 3), "Alpha": (1,), "mode": "all"},
        {"X": (), "Alpha": (), "mode": "all"},
        {"X": (2, 3, 4), "Alpha": (1, 3, 4), "mode": "element"},
    ]

    def reference(x, alpha, mode, data_format="NCHW"):
        if mode == "channel":
            axis = 1 if data_format == "NCHW" else -1
            alpha = alpha.reshape(x.shape[axis], *[1] * (x.ndim - 2) * (axis == 1))
        return np.where(x > 0, x, alpha * x)


class TestSwiglu(OpSweep):
    op_type = "swiglu"
    samples = [{"x": (10, 10), "y": (10, 10)}, {"x": (2, 3, 8)}]

    def reference(x, y=None):
        if y is None:
            x, y = np.split(x, 2, axis=-1)
        if x.shape != y.shape:
            raise ValueError("the gate does not broadcast")
        return x * special.expit(x) * y


class TestMaxout(OpTest):
    op_type = "maxout"

    def pick(self, x, groups, axis):
        grouped = np.stack(np.split(x, x.shape[axis] // groups, axis))
        largest = np.concatenate(grouped.max(axis % 4 + 1, keepdims=True), axis)
        self.inputs, self.outputs = {"X": x}, {"Out": largest}
        self.attrs = {"groups": groups, "axis": axis}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_channels_first(self):
        self.pick(self.rng.normal(size=(2, 6, 3, 4)), 3, axis=1)

    def test_channels_last(self):
        self.pick(self.rng.normal(size=(2, 3, 4, 6)).astype(np.float32), 2, axis=-1)

    def test_beyond_float32(self):
        self.pick(-1e39 * self.rng.uniform(1, 2, (1, 4, 2, 2)), 2, axis=1)


class TestGlu(OpTest):
    python_api = "paddle.nn.functional.glu"

    def gate(self, x, axis):
        content, gate = np.split(x, 2, axis)
        self.inputs, self.attrs = {"x": x}, {"axis": axis}
        self.outputs = {"Out": content * special.expit(gate)}
        self.check_output()
        self.check_grad(["x"], "Out")

    def test_last_axis(self):
        self.gate(self.rng.normal(size=(10, 12)), -1)

    def test_middle_axis(self):
        self.gate(self.rng.normal(size=(3, 4, 5)).astype(np.float32), 1)
