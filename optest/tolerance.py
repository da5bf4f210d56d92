"""How far a value may be from its reference. Defaults follow the reference's own scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from optest.dtypes import FLOAT32, Array, DType, as_double, epsilon, is_inexact, precision

# float64 stops at 1e-7 because Paddle stores most float attributes as float32.
OUTPUT_RTOL = {"float64": 1e-7, "float32": 1e-5, "float16": 1e-3, "bfloat16": 8e-3}
GRADIENT_RTOL = {"float64": 1e-6, "float32": 1e-4, "float16": 1e-2, "bfloat16": 4e-2}
# What differences can resolve when the widest kernel has this precision.
DIFFERENCES_RTOL = {"float64": 1e-6, "float32": 5e-3, "float16": 5e-2, "bfloat16": 1e-1}


def _magnitudes(array: Array) -> Array:
    """Absolute values, with zero for NaN and the infinities."""
    magnitudes = np.asarray(np.abs(as_double(array)))
    magnitudes[~np.isfinite(magnitudes)] = 0.0
    return magnitudes


def _sample(array: Array) -> Array:
    return array.ravel()[:: max(1, array.size // 4099)]


def typical(array: Array) -> float:
    """The median size of the nonzero elements, which an outlier does not move."""
    for part in (_sample(array), array):
        magnitudes = _magnitudes(part)
        if (nonzero := np.sort(magnitudes[magnitudes > 0])).size:
            return float(nonzero[(nonzero.size - 1) // 2])
    return 0.0


def rms(array: Array) -> float:
    magnitudes = _magnitudes(array)
    largest = float(magnitudes.max(initial=0.0))
    return largest * float(np.sqrt(np.mean((magnitudes / largest) ** 2))) if largest else 0.0


@dataclass(frozen=True)
class OutputTolerance:
    """`atol + rtol * |expected|`. None stands for what the caller did not give."""

    atol: float | None = None
    rtol: float | None = None

    def allowed(self, expected: Array, inputs: Sequence[Array] = ()) -> Array:
        rtol = OUTPUT_RTOL[precision(expected.dtype)]
        if self.atol is None and self.rtol is None:
            atol = max(rtol * typical(expected), _cancellation(expected, inputs))
        else:
            # The half that the caller left out covers rounding only, so theirs decides.
            rounding = min(rtol, 4 * epsilon(expected.dtype))
            rtol = rounding if self.rtol is None else self.rtol
            atol = min(rounding, rtol) * typical(expected) if self.atol is None else self.atol
        allowed = _magnitudes(expected)
        allowed *= rtol
        allowed += atol
        return allowed

    def is_looser_than_default(self, expected: Array) -> bool:
        if self == OutputTolerance() or not is_inexact(expected.dtype):
            return False
        sample = _sample(expected)
        return bool(np.any(self.allowed(sample) > OutputTolerance().allowed(sample)))


def _cancellation(expected: Array, inputs: Sequence[Array]) -> float:
    """A sum that lands near zero by chance still carries the rounding of its terms."""
    reduced = [array for array in inputs if is_inexact(array.dtype) and array.size > expected.size]
    if not reduced or not expected.size:
        return 0.0
    terms = max(typical(array) * float(np.sqrt(array.size / expected.size)) for array in reduced)
    rounding = 8 * min(epsilon(expected.dtype), epsilon(FLOAT32)) * terms
    return min(rounding, 0.01 * typical(expected) or rounding)


@dataclass(frozen=True)
class GradientTolerance:
    """`atol + rtol * max(|gradient|, its RMS)`, and never so much that a zero would pass."""

    rtol: float | None = None
    atol: float = 0.0

    def relative(self, dtype: DType, differences: DType | None = None) -> float:
        if self.rtol is not None:
            return self.rtol
        resolution = 0.0 if differences is None else DIFFERENCES_RTOL[precision(differences)]
        return max(GRADIENT_RTOL[precision(dtype)], resolution)

    def allowed(self, gradient: Array, rtol: float) -> Array:
        size = np.maximum(_magnitudes(gradient), rms(gradient))
        return np.asarray(np.minimum(self.atol + rtol * size, 0.5 * size))

    def is_looser_than_default(self, dtype: DType) -> bool:
        return self.atol > 0 or self.relative(dtype) > GradientTolerance().relative(dtype)
