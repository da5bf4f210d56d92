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
