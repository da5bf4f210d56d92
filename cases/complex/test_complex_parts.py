"""Building complex numbers, and taking them apart."""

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


class TestReal(Parts):
    op_type = "real"
    reference = np.real


class TestImag(Parts):
    op_type = "imag"
    reference = np.imag


class TestConj(Parts):
    op_type = "conj"
    dtypes = ["complex128", "complex64", "int32"]
    reference = np.conj


class TestAngle(Parts):
    op_type = "angle"
    reference = np.angle


class TestAsComplex(OpSweep):
    op_type = "as_complex"
    samples = [{"X": (60, 2)}, {"X": (2,)}, {"X": (3, 4, 2)}]

    def reference(x):
        real, imag = np.moveaxis(x, -1, 0)
        return joined(real, imag)


class TestAsReal(OpSweep):
    op_type = "as_real"
    samples = [*Parts.samples, {"X": (3, 4)}]

    def reference(x):
        return np.stack([x.real, x.imag], axis=-1)
