import numpy as np

from optest import OpSweep


class Unary(OpSweep):
    samples = [{"X": (10, 12)}]


class TestTanh(Unary):
    op_type = "tanh"
    reference = np.tanh


class TestExp(Unary):
    op_type = "exp"
    reference = np.exp


class TestLog(Unary):
    op_type = "log"
    reference = np.log
    domain = (0, np.inf)


class TestSin(Unary):
    op_type = "sin"
    reference = np.sin


class TestSqrt(Unary):
    op_type = "sqrt"
    reference = np.sqrt
    domain = (0, np.inf)


class TestAbs(Unary):
    op_type = "abs"
    reference = np.abs


class TestPow(OpSweep):
    op_type = "pow"
    samples = [{"X": (10, 12), "factor": 3.0}, {"X": (3, 4), "factor": -0.5}]
    domain = (0, np.inf)

    def reference(x, factor):
        return (x**factor).astype(x.dtype)
