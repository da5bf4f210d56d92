"""The activations that are made of pieces: the relu and elu families, hard ones, and shrinks."""

import numpy as np

from optest import OpSweep, Sample

from .elementwise import EITHER_ZERO, PLAIN, Elementwise, only_output, times


class TestRelu(OpSweep):
    op_type = "relu"
    samples = [PLAIN]

    def reference(x):
        return np.maximum(x, 0)


class TestRelu6(Elementwise):
    op_type = "relu6"
    prepare = {"X": times(5)}
    undefined = EITHER_ZERO

    def reference(x):
        return np.clip(x, 0, 6)


class TestLeakyRelu(OpSweep):
    op_type = "leaky_relu"
    takes = {"alpha": [-0.5, 0.0, 0.125, 1.0, 2.5]}
    samples = [
        {"X": (120,), "alpha": 0.125},
        {"X": (30,), "alpha": 2.5},
        {"X": (30,), "alpha": -0.5},
    ]

    def reference(x, alpha):
        return np.where(x > 0, x, alpha * x)


class TestPrelu(OpSweep):
    op_type = "prelu"
    takes = {"X": "n c *space", "Alpha": "c"}
    samples = [
        {"X": (2, 3, 5, 5), "Alpha": (3,), "mode": "channel"},
        {"X": (2, 4, 5, 3), "Alpha": (3,), "mode": "channel", "data_format": "NHWC"},
        {"X": (4, 3), "Alpha": (3,), "mode": "channel"},
        {"X": (4, 3), "Alpha": (1,), "mode": "all"},
        {"X": (), "Alpha": (), "mode": "all"},
        {"X": (2, 3, 4), "Alpha": (1, 3, 4), "mode": "element"},
    ]
    refuses = [{"X": (4, 3), "Alpha": (3,), "mode": "row"}]

    def reference(x, alpha, mode, data_format="NCHW"):
        if mode == "all" and alpha.size != 1:
            raise ValueError("all elements share one slope")
        if mode == "element" and alpha.shape != (1, *x.shape[1:]):
            raise ValueError("each element of an example needs its slope")
        if mode == "channel":
            axis = 1 if data_format == "NCHW" else -1
            alpha = alpha.reshape(x.shape[axis], *[1] * (x.ndim - 2) * (axis == 1))
        return np.where(x > 0, x, alpha * x)


class TestThresholdedRelu(OpSweep):
    op_type = "thresholded_relu"
    since = "3.0"
    takes = {"threshold": [-1.0, 0.0, 1.5], "value": [-0.25, 0.0, 2.0]}
    samples = [
        {"X": (120,), "threshold": -1.0},
        {"X": (30,), "threshold": 1.5, "value": -0.25},
        only_output("at-the-threshold", [-2, -1, 0], threshold=-1.0),
    ]
    prepare = {"X": times(2)}
    undefined = EITHER_ZERO

    def reference(x, threshold, value=0.0):
        return np.where(x <= threshold, value, x)


class TestElu(OpSweep):
    op_type = "elu"
    takes = {"alpha": [-0.5, 0.0, 1.0, 1.5]}
    samples = [{"X": (120,), "alpha": 1.5}, {"X": (30,), "alpha": -0.5}]
    undefined = EITHER_ZERO

    def reference(x, alpha):
        return np.where(x > 0, x, alpha * np.expm1(x))


class TestCelu(OpSweep):
    op_type = "celu"
    takes = {"alpha": [-2.0, 0.75, 1.0]}
    samples = [{"X": (120,), "alpha": 0.75}, {"X": (30,), "alpha": -2.0}]

    def reference(x, alpha):
        if alpha == 0:
            raise NotImplementedError("the formula divides by alpha")
        return np.maximum(x, 0) + np.minimum(alpha * np.expm1(x / alpha), 0)


class TestSelu(OpSweep):
    op_type = "selu"
    takes = {"scale": [1.25, 2.0], "alpha": [0.0, 1.75]}
    samples = [{"X": (120,), "scale": 1.25, "alpha": 1.75}]
    undefined = EITHER_ZERO

    def reference(x, scale, alpha):
        return scale * np.where(x > 0, x, alpha * np.expm1(x))


class TestHardSwish(Elementwise):
    op_type = "hard_swish"
    prepare = {"X": times(3)}
    undefined = dict.fromkeys(["complex64", "complex128"], "complex numbers have no order")

    def reference(x):
        return np.where(x <= -3, 0, np.where(x >= 3, x, x * (x + 3) / 6))


class TestHardSigmoid(OpSweep):
    op_type = "hard_sigmoid"
    takes = {"slope": [0.125, 0.25, 1.0], "offset": [0.0, 0.375, 1.0]}
    samples = [{"X": (120,), "slope": 0.25, "offset": 0.375}]
    prepare = {"X": times(2)}

    def reference(x, slope, offset):
        return np.clip(slope * x + offset, 0, 1)


class TestHardTanh(OpSweep):
    op_type = "brelu"
    takes = {"t_min": [-1.0, 0.0], "t_max": [0.5, 2.5]}
    samples = [{"X": (120,), "t_min": -1.0, "t_max": 2.5}]
    prepare = {"X": times(2)}

    def reference(x, t_min, t_max):
        return np.clip(x, t_min, t_max)


class TestHardShrink(OpSweep):
    op_type = "hard_shrink"
    takes = {"threshold": [0.0, 0.5, 1.0]}
    samples = [
        {"X": (120,), "threshold": 1.0},
        only_output("at-the-threshold", [-2, -1, 0, 1, 2], threshold=1.0),
    ]

    def reference(x, threshold):
        return np.where(abs(x) <= threshold, 0, x)


class TestSoftShrink(OpSweep):
    op_type = "softshrink"
    takes = {"lambda": [0.0, 0.5, 1.0]}
    samples = [
        {"X": (120,), "lambda": 1.0},
        only_output("at-the-threshold", [-2, -1, 0, 1, 2], **{"lambda": 1.0}),
        Sample({"X": np.array(0.0), "lambda": 0.0}, "identity-at-zero"),
    ]

    def reference(x, **attrs):
        if attrs["lambda"] < 0:
            raise NotImplementedError("it is not said what a negative threshold does")
        return x - np.clip(x, -attrs["lambda"], attrs["lambda"])
