"""The circular and hyperbolic functions and their inverses, sinc and deg2rad."""

import numpy as np

from optest import OpSweep, Sample

from .elementwise import FLAT, OUTSIDE_THE_DOMAIN, PLAIN, QUADRANTS, Elementwise


class TestSin(OpSweep):
    op_type = "sin"
    samples = [PLAIN]
    reference = np.sin


class TestCos(Elementwise):
    op_type = "cos"
    reference = np.cos


def clear_of_poles(x):
    return np.where(abs(np.cos(x)) < 0.05, x + 0.25, x)


class TestTan(Elementwise):
    op_type = "tan"
    prepare = {"X": clear_of_poles}
    reference = np.tan


class Inverse(OpSweep):
    samples = [FLAT, QUADRANTS, OUTSIDE_THE_DOMAIN]
    domain = (-1, 1)


class TestAsin(Inverse):
    op_type = "asin"
    reference = np.arcsin


class TestAcos(Inverse):
    op_type = "acos"
    reference = np.arccos


class TestAtan(Elementwise):
    op_type = "atan"
    reference = np.arctan


class TestSinh(Elementwise):
    op_type = "sinh"
    reference = np.sinh


class TestCosh(Elementwise):
    op_type = "cosh"
    reference = np.cosh


class TestTanh(OpSweep):
    op_type = "tanh"
    samples = [PLAIN]
    reference = np.tanh


class TestAsinh(Elementwise):
    op_type = "asinh"
    reference = np.arcsinh


class TestAcosh(Inverse):
    op_type = "acosh"
    domain = (1, np.inf)
    reference = np.arccosh


class TestAtanh(Inverse):
    op_type = "atanh"
    reference = np.arctanh


class TestSinc(OpSweep):
    python_api = "paddle.sinc"
    samples = [
        {"x": (120,)},
        {"x": np.array([-1.001, 0.999, 2.001])},
        Sample({"x": np.array(1.0)}, "at-a-root"),
    ]  # near its zeros
    reference = np.sinc


class TestDeg2Rad(OpSweep):
    python_api = "paddle.deg2rad"
    samples = [{"x": (120,)}, Sample({"x": np.arange(-360, 361, 45)}, dtype="int64")]
    reference = np.deg2rad
