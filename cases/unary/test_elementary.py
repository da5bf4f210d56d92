"""The other logarithms, and the circular and hyperbolic functions."""

import numpy as np

from cases.unary.curves import ComplexCurve
from optest import OpSweep, OpTest


class TestLog2(ComplexCurve, OpTest):
    op_type = "log2"
    reference = np.log2
    span = (0.1, 9)


class TestLog10(ComplexCurve, OpTest):
    op_type = "log10"
    reference = np.log10
    span = (0.1, 9)


class TestTan(ComplexCurve, OpTest):
    op_type = "tan"
    reference = np.tan
    span = (-1.5, 1.5)


class TestAsin(ComplexCurve, OpTest):
    op_type = "asin"
    reference = np.arcsin
    span = (-0.98, 0.98)


class TestAcos(ComplexCurve, OpTest):
    op_type = "acos"
    reference = np.arccos
    span = (-0.98, 0.98)


class TestAtan(ComplexCurve, OpTest):
    op_type = "atan"
    reference = np.arctan


class TestSinh(ComplexCurve, OpTest):
    op_type = "sinh"
    reference = np.sinh


class TestCosh(ComplexCurve, OpTest):
    op_type = "cosh"
    reference = np.cosh


class TestAsinh(ComplexCurve, OpTest):
    op_type = "asinh"
    reference = np.arcsinh


class TestAcosh(ComplexCurve, OpTest):
    op_type = "acosh"
    reference = np.arccosh
    span = (1.05, 6)


class TestAtanh(ComplexCurve, OpTest):
    op_type = "atanh"
    reference = np.arctanh
    span = (-0.98, 0.98)


class TestSinc(OpSweep):
    python_api = "paddle.sinc"
    samples = [{"x": (120,)}, {"x": np.array([-1.001, 0.999, 2.001])}]  # near its zeros
    reference = np.sinc


class TestDeg2Rad(OpTest):
    python_api = "paddle.deg2rad"

    def test_floats(self):
        x = self.rng.uniform(-720, 720, 120)
        self.inputs, self.outputs = {"x": x}, {"Out": np.deg2rad(x)}
        self.check_output()
        self.check_grad(["x"], "Out")

    def test_integers(self):
        x = np.arange(-360, 361, 45)
        self.inputs, self.outputs = {"x": x}, {"Out": np.deg2rad(x).astype(np.float32)}
        self.check_output()
