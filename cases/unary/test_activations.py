"""The most used activations."""

import numpy as np
from scipy import special

from optest import OpSweep


class TestRelu(OpSweep):
    op_type = "relu"
    samples = [{"X": (10, 12)}]

    def reference(x):
        return np.maximum(x, 0)


class TestSigmoid(OpSweep):
    op_type = "sigmoid"
    samples = [{"X": (10, 12)}]

    def reference(x):
        return 1 / (1 + np.exp(-x))


class TestGelu(OpSweep):
    op_type = "gelu"
    samples = [{"X": (10, 12), "approximate": False}, {"X": (10, 12), "approximate": True}]

    def reference(x, approximate):
        if approximate:
            return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2
        return x * special.ndtr(x)


class TestSoftmax(OpSweep):
    op_type = "softmax"
    samples = [{"X": (10, 12), "axis": 1}, {"X": (2, 3, 4), "axis": 1}]
    reference = special.softmax


class TestLogSoftmax(OpSweep):
    op_type = "log_softmax"
    samples = [{"X": (10, 12), "axis": 1}, {"X": (2, 3, 4), "axis": 0}]

    def reference(x, axis):
        shifted = x - x.max(axis, keepdims=True)
        return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


class TestLeakyRelu(OpSweep):
    op_type = "leaky_relu"
    samples = [
        {"X": (120,), "alpha": 0.125},
        {"X": (30,), "alpha": 2.5},
        {"X": (30,), "alpha": -0.5},
    ]

    def reference(x, alpha):
        return np.where(x > 0, x, alpha * x)


class TestRelu6(OpSweep):
    op_type = "relu6"
    samples = [{"X": (120,)}]
    prepare = {"X": lambda x: 5 * x}

    def reference(x):
        return np.clip(x, 0, 6)


class TestElu(OpSweep):
    op_type = "elu"
    samples = [{"X": (120,), "alpha": 1.5}, {"X": (30,), "alpha": -0.5}]

    def reference(x, alpha):
        return np.where(x > 0, x, alpha * np.expm1(x))


class TestSilu(OpSweep):
    op_type = "silu"
    samples = [{"X": (120,)}]

    def reference(x):
        return x / (1 + np.exp(-x))


class TestHardSwish(OpSweep):
    op_type = "hard_swish"
    samples = [{"X": (120,)}]
    prepare = {"X": lambda x: 3 * x}
    undefined = dict.fromkeys(["complex64", "complex128"], "complex numbers have no order")

    def reference(x):
        return np.where(x <= -3, 0, np.where(x >= 3, x, x * (x + 3) / 6))


class TestSoftplus(OpSweep):
    op_type = "softplus"
    samples = [{"X": (120,)}, {"X": (30,), "beta": 2.0, "threshold": 1.5}]

    def reference(x, beta=1.0, threshold=20.0):
        return np.where(beta * x.real > threshold, x, np.log1p(np.exp(beta * x)) / beta)
