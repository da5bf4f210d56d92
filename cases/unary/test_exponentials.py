"""Exponentials, logarithms, powers and roots: exp, log, pow, square, sqrt, reciprocal, frexp."""

import numpy as np

from optest import OpSweep, Sample

from .elementwise import (
    FLAT,
    NEAR_ZERO,
    OUTSIDE_THE_DOMAIN,
    OVERFLOW,
    PLAIN,
    QUADRANTS,
    Elementwise,
)


class TestExp(OpSweep):
    op_type = "exp"
    samples = [PLAIN]
    reference = np.exp


class TestExpm1(OpSweep):
    op_type = "expm1"
    samples = [FLAT, NEAR_ZERO]
    reference = np.expm1


class Logarithm(OpSweep):
    samples = [FLAT, QUADRANTS, OUTSIDE_THE_DOMAIN]
    domain = (0, np.inf)


class TestLog(Logarithm):
    op_type = "log"
    reference = np.log


class TestLog2(Logarithm):
    op_type = "log2"
    reference = np.log2


class TestLog10(Logarithm):
    op_type = "log10"
    reference = np.log10


class TestLog1p(OpSweep):
    op_type = "log1p"
    samples = [FLAT, NEAR_ZERO]
    domain = (-1, np.inf)
    reference = np.log1p


class TestPow(OpSweep):
    op_type = "pow"
    takes = {"factor": [-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 3.0]}
    samples = [
        {"X": (10, 12), "factor": 3.0},
        {"X": (3, 4), "factor": -0.5},
        *({"X": np.array([-2.5, -1, 0, 1.5]), "factor": factor} for factor in (0.0, 1.0, 2.0)),
        Sample({"X": np.array(9.0), "factor": 0.5}, "root-of-an-integer", dtype="int32"),
    ]
    domain = (0, np.inf)
    undefined = OVERFLOW

    def reference(x, factor):
        return (x**factor).astype(x.dtype)


class TestSquare(Elementwise):
    op_type = "square"
    undefined = OVERFLOW
    reference = np.square


class TestSquareInPlace(OpSweep):
    """The check of `square`'s twin finds it in `_C_ops`, and so misses the public function."""

    python_api = "paddle.square_"
    samples = [{"x": (12,)}]
    no_gradient = ["x"]  # a leaf that needs a gradient may not be overwritten
    reference = np.square


class TestSqrt(OpSweep):
    op_type = "sqrt"
    samples = [PLAIN]
    domain = (0, np.inf)
    reference = np.sqrt


class TestRsqrt(Elementwise):
    op_type = "rsqrt"
    domain = (0, np.inf)

    def reference(x):
        return 1 / np.sqrt(x)


class TestReciprocal(Elementwise):
    op_type = "reciprocal"
    reference = np.reciprocal


class TestFrexp(OpSweep):
    python_api = "paddle.frexp"
    samples = [
        {"x": (120,)},
        Sample({"x": np.array([-8, -1, 0.5, 2, 1024])}, name="powers-of-two", no_gradient=["x"]),
    ]
    no_gradient = ["Out1"]
    undefined = dict.fromkeys(["nan", "inf"], "C leaves the exponent of these unspecified")

    def reference(x):
        mantissa, exponent = np.frexp(x)
        return mantissa, exponent.astype(x.dtype)
