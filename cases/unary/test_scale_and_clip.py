"""A tensor and plain numbers: scale, div_scale, increment and clip."""

import numpy as np

from optest import OpSweep, Sample

from ..binary.operands import quotient


class TestScale(OpSweep):
    op_type = "scale"
    takes = {"scale": [-1.0, 0.0, 1.0, 3.0], "bias": [0.0, 2.0], "bias_after_scale": [True, False]}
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


class TestDivScale(OpSweep):
    op_type = "div_scale"
    takes = {"scale": [-4.0, 1.0, 3.0]}
    samples = [
        {"x": (120,), "scale": 3.0},
        {"x": (3, 4), "scale": -0.375},
        Sample({"x": (), "scale": -0.375}, "fraction-of-an-integer", dtype="uint8"),
    ]
    output_names = ["out"]

    def reference(x, scale):
        return quotient(x, np.array(scale, x.dtype))


class TestIncrement(OpSweep):
    op_type = "increment"
    takes = {"X": "*ones", "ones": [1], "step": [-1.0, 0.0, 2.0]}
    samples = [
        {"X": (1,), "step": 2.0},
        {"X": (1,), "step": -0.375},
        Sample({"X": np.array([2**53 + 2]), "step": 1.0}, name="beyond-float64", dtype="int64"),
    ]
    refuses = [{"X": (2,), "step": 1.0}]
    no_gradient = ["X"]

    def reference(x, step):
        return x + x.dtype.type(step)


class TestClip(OpSweep):
    op_type = "clip"
    takes = {"min": [-np.inf, -1.0, 0.0], "max": [0.0, 1.0, np.inf]}
    samples = [
        {"X": (120,), "min": -1.0, "max": 1.0},
        {"X": (3, 4), "min": 0.25, "max": np.inf},
        {"X": (3, 4), "min": 0.5, "max": 0.5},
        {"X": np.array([-1.5, 0.5, 2]), "min": 0.5, "max": 0.5},
        Sample(
            {"X": (), "min": -1.0, "max": np.inf}, "integer-without-an-upper-bound", dtype="int32"
        ),
    ]
    refuses = [{"X": (3, 4), "min": 1.0, "max": -1.0}]

    def reference(x, min, max):
        if min > max:
            raise ValueError("the bounds are crossed")
        return np.clip(x, min, max).astype(x.dtype)
