"""The most used elementwise functions."""

import numpy as np
from scipy import special

from optest import OpSweep, OpTest


class Unary(OpSweep):
    samples = [{"X": (10, 12)}]


class Flat(OpSweep):
    samples = [{"X": (120,)}]


class NearZero(OpSweep):
    """For the functions whose purpose is to be exact there."""

    samples = [*Flat.samples, {"X": np.array([-3e-13, 1e-17, 2e-11])}]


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
    samples = [
        {"X": (10, 12), "factor": 3.0},
        {"X": (3, 4), "factor": -0.5},
        *({"X": np.array([-2.5, -1, 0, 1.5]), "factor": factor} for factor in (0.0, 1.0, 2.0)),
    ]
    domain = (0, np.inf)

    def reference(x, factor):
        return (x**factor).astype(x.dtype)


class TestCos(Flat):
    op_type = "cos"
    reference = np.cos


class TestSquare(Flat):
    op_type = "square"
    reference = np.square


class TestRsqrt(Flat):
    op_type = "rsqrt"
    domain = (0, np.inf)

    def reference(x):
        return 1 / np.sqrt(x)


class TestReciprocal(Flat):
    op_type = "reciprocal"
    reference = np.reciprocal


class TestErf(Flat):
    op_type = "erf"
    reference = special.erf


class TestExpm1(NearZero):
    op_type = "expm1"
    reference = np.expm1


class TestLog1p(NearZero):
    op_type = "log1p"
    reference = np.log1p
    domain = (-1, np.inf)


class TestSquareInPlace(OpTest):
    """The check of `square`'s twin finds it in `_C_ops`, and so misses the public function."""

    python_api = "paddle.square_"

    def test_square(self):
        x = self.rng.normal(size=(3, 4))
        self.inputs, self.outputs = {"x": x}, {"Out": x * x}
        self.check_output()
