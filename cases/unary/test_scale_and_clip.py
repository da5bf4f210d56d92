import numpy as np

from optest import OpSweep, OpTest


class TestScale(OpSweep):
    op_type = "scale"
    samples = [
        {"X": (120,), "scale": 3.0, "bias": 2.0},
        {"X": (3, 4), "scale": -0.75, "bias": 1.5, "bias_after_scale": False},
        {"X": (3, 4), "scale": 0.0},
        {"X": np.array([-3, 2**53 + 1]), "scale": 1.0, "bias": 2.0},
    ]

    def reference(x, scale, bias=0.0, bias_after_scale=True):
        if x.dtype.kind in "iu":
            scale, bias = int(scale), int(bias)
        return (scale * x + bias if bias_after_scale else scale * (x + bias)).astype(x.dtype)


class TestClip(OpSweep):
    op_type = "clip"
    samples = [
        {"X": (120,), "min": -1.0, "max": 1.0},
        {"X": (3, 4), "min": 0.25, "max": np.inf},
        {"X": (3, 4), "min": 0.5, "max": 0.5},
        {"X": np.array([-1.5, 0.5, 2]), "min": 0.5, "max": 0.5},
    ]

    def reference(x, min, max):
        return np.clip(x, min, max).astype(x.dtype)


class TestIncrement(OpTest):
    op_type = "increment"

    def advance(self, x, step):
        self.inputs, self.attrs = {"X": x}, {"step": float(step)}
        self.outputs = {"Out": np.asarray(x + step, x.dtype)}
        self.check_output()

    def test_float64(self):
        self.advance(self.rng.normal(size=1), -0.375)

    def test_0d(self):
        self.advance(np.array(1.5, np.float32), 2)

    def test_counter_beyond_float64(self):
        self.advance(np.array([2**53 + 2]), 1)
