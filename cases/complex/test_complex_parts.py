"""The parts of complex numbers: complex, polar, real, imag, conj, angle, isreal and the views."""

import numpy as np

from optest import OpSweep


class Parts(OpSweep):
    samples = [{"X": (120,)}]


def joined(real, imag):
    """Not `real + 1j * imag`, which spreads a NaN or an infinity to the other part."""
    out = np.empty(np.broadcast_shapes(real.shape, imag.shape), complex)
    out.real, out.imag = real, imag
    return out


class TestComplex(OpSweep):
    op_type = "complex"
    samples = [{"X": (10, 10), "Y": (10, 10)}]
    reference = joined


class TestPolar(OpSweep):
    python_api = "paddle.polar"
    samples = [{"abs": (10, 12), "angle": (10, 12)}]
    domain = {"abs": (0, np.inf)}

    def reference(radius, angle):
        return joined(radius * np.cos(angle), radius * np.sin(angle))


class TestReal(Parts):
    op_type = "real"
    reference = np.real


class TestImag(Parts):
    op_type = "imag"
    reference = np.imag


class TestConj(Parts):
    op_type = "conj"
    reference = np.conj


class TestAngle(Parts):
    op_type = "angle"
    reference = np.angle


class TestIsReal(OpSweep):
    python_api = "paddle.isreal"
    samples = [{"x": (24,)}, {"x": np.array([0, 2, 1j, 1 + 1e-300j, complex(np.nan, 0)])}]
    dtypes = ["float64", "float32", "complex128", "complex64", "int64", "bool"]
    reference = np.isreal


def from_pairs(x):
    real, imag = np.moveaxis(x, -1, 0)
    return joined(real, imag)


def to_pairs(x):
    return np.stack([x.real, x.imag], axis=-1)


class TestAsComplex(OpSweep):
    op_type = "as_complex"
    takes = {"X": "*shape 2"}
    samples = [{"X": (60, 2)}, {"X": (2,)}, {"X": (3, 4, 2)}]
    refuses = [{"X": (4, 3)}]
    reference = from_pairs


class TestViewAsComplex(OpSweep):
    python_api = "paddle.view_as_complex"
    takes = {"input": "*shape 2"}
    samples = [{"input": (60, 2)}]
    reference = from_pairs


class TestAsReal(OpSweep):
    op_type = "as_real"
    samples = [*Parts.samples, {"X": (3, 4)}]
    reference = to_pairs


class TestViewAsReal(OpSweep):
    python_api = "paddle.view_as_real"
    samples = [{"input": (120,)}]
    dtypes = ["complex128", "complex64"]
    reference = to_pairs
