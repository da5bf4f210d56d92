"""Signs and magnitudes: abs, sign, sgn, signbit, neg, negative and positive."""

import numpy as np

from optest import OpSweep

from .elementwise import PLAIN, Elementwise, only_output

NUMBERS = ["float64", "float32", "complex128", "complex64", "int64", "int32"]


def direction(x):
    return np.where(x == 0, 0, x / abs(x)) if np.iscomplexobj(x) else np.sign(x)


class TestAbs(OpSweep):
    op_type = "abs"
    samples = [PLAIN]
    reference = np.abs


class TestSign(Elementwise):
    op_type = "sign"
    reference = direction


class TestSgn(OpSweep):
    python_api = "paddle.sgn"
    samples = [{"x": (120,)}]
    dtypes = ["float64", "float32", "complex128", "complex64"]
    reference = direction


class TestSignbit(OpSweep):
    python_api = "paddle.signbit"
    samples = [{"x": (24,)}, only_output("signed-zeros", [-0.0, 0.0, -1e-300, 1e-300], "x")]
    dtypes = ["float64", "float32", "int64", "int32"]
    reference = np.signbit


class Signed(OpSweep):
    samples = [{"x": (120,)}]
    dtypes = NUMBERS


class TestNeg(Signed):
    python_api = "paddle.neg"
    reference = np.negative


class TestNegative(Signed):
    python_api = "paddle.negative"
    reference = np.negative


class TestPositive(Signed):
    python_api = "paddle.positive"
    reference = np.positive
