"""How far each element may be from its reference. docs/checks.md gives the reasons.

An allowance is a share of the element's own size, and a floor. The floor comes from the values that
feed the element, so that a large element elsewhere in the tensor hides nothing.
"""

from dataclasses import dataclass

import numpy as np

from optest.dtypes import FLOAT32, Array, DType, as_double, epsilon, is_inexact, precision

# float64 stops at 1e-7 because Paddle stores most float attributes as float32.
OUTPUT_RTOL = {"float64": 1e-7, "float32": 1e-5, "float16": 1e-3, "bfloat16": 8e-3}
GRADIENT_RTOL = {"float64": 1e-6, "float32": 1e-4, "float16": 1e-2, "bfloat16": 4e-2}
# What differences can resolve when the widest kernel has this precision.
DIFFERENCES_RTOL = {"float64": 1e-6, "float32": 5e-3, "float16": 5e-2, "bfloat16": 1e-1}
# The most that the rounding of a kernel's own constants, as in `1 + erf(x)`, is taken to cost.
LARGEST_ROUNDING = {"float64": 2.5e-7, "float32": 2.5e-4, "float16": 4e-3, "bfloat16": 3e-2}
ROUNDINGS = 16  # how many rounding errors a short formula may add up
SATURATED_SHARE = 0.05  # of the largest element: so a result of zeros still fails


@dataclass(frozen=True)
class Conditioning:
    """How a result answers to its inputs. `numeric/conditioning.py` measures it."""

    spread: Array | float = 0.0  # each element's change, for a change of each input by its own size
    cancellation: Array | float = 0.0  # the part of that which comes from terms that cancel
    noise: Array | float = 0.0  # the kernel's own rounding, as in `sin(x) / x` near zero
    unsaturated: float = 0.0  # the result's size where the inputs are much smaller
    shared_noise: Array | float = 0.0  # the rounding that it takes over from many other elements


UNMEASURED = Conditioning()  # the strictest. Most comparisons pass with it, and need no measuring
UNMEASURABLE = Conditioning(spread=np.inf)  # the floor is then that of the whole tensor
NO_FLOOR = "a small element is in doubt, and the operator gives no result on inputs nearby"


def magnitudes(array: Array) -> Array:
    """Absolute values, with zero for NaN and the infinities."""
    sizes = np.asarray(np.abs(as_double(array)))
    sizes[~np.isfinite(sizes)] = 0.0
    return sizes


def largest(*arrays: Array) -> float:
    return max((float(magnitudes(array).max(initial=0.0)) for array in arrays), default=0.0)


def _sample(array: Array) -> Array:
    return array.ravel()[:: max(1, array.size // 4099)]


def typical(array: Array) -> float:
    """The median size of the nonzero elements, which an outlier does not move."""
    for part in (_sample(array), array):
        sizes = magnitudes(part)
        if (nonzero := np.sort(sizes[sizes > 0])).size:
            return float(nonzero[(nonzero.size - 1) // 2])
    return 0.0


def rms(array: Array) -> float:
    sizes = magnitudes(array).ravel()
    top = float(sizes.max(initial=0.0))
    sizes /= top or 1.0
    return top * float(np.sqrt(np.einsum("i,i", sizes, sizes) / sizes.size)) if top else 0.0


def working_epsilon(dtype: DType) -> float:
    """A half-precision kernel is expected to add up in float32."""
    return min(epsilon(dtype), epsilon(FLOAT32))


@dataclass(frozen=True)
class OutputTolerance:
    """`atol + rtol * |expected|`. None stands for what the caller did not give."""

    atol: float | None = None
    rtol: float | None = None

    def allowed(
        self, expected: Array, largest_input: float = 0.0, measured: Conditioning = UNMEASURABLE
    ) -> Array:
        dtype, sizes = expected.dtype, magnitudes(expected)
        share = rtol = OUTPUT_RTOL[precision(dtype)]
        if self != OutputTolerance():
            # The half that the caller left out covers rounding only, so theirs decides.
            rounding = min(rtol, 4 * epsilon(dtype))
            rtol = rounding if self.rtol is None else self.rtol
            share = min(rounding, rtol)
        if self.atol is not None:
            return np.asarray(rtol * sizes + self.atol)
        top, ceiling = float(sizes.max(initial=0.0)), LARGEST_ROUNDING[precision(dtype)]
        constants = min(ROUNDINGS * epsilon(dtype) * max(top, largest_input), ceiling)
        fed = OUTPUT_RTOL[precision(dtype)] * measured.spread + constants + 2 * measured.noise
        floor = np.fmin(share * typical(expected), fed)
        if self.rtol is None:
            # A factorisation of a matrix rounds every element at the scale of the largest.
            shared = ROUNDINGS * np.fmin(4 * measured.shared_noise, working_epsilon(dtype) * top)
            floor = np.maximum(np.maximum(floor, shared), _of_cancellation(dtype, measured))
        return np.asarray(rtol * sizes + floor)

    def is_looser_than_default(self, expected: Array) -> bool:
        if self == OutputTolerance() or not is_inexact(expected.dtype):
            return False
        sample = _sample(expected)
        return bool(np.any(self.allowed(sample) > OutputTolerance().allowed(sample)))


@dataclass(frozen=True)
class GradientScales:
    """What a gradient's rounding is in proportion to."""

    dtype: DType
    cotangent: float  # its RMS
    output: float  # its largest element
    order: int = 1  # of the derivative

    def saturation(self, top: float, unsaturated: float = np.inf) -> float:
        """The rounding of a saturated slope, as `y * (1 - y)` has it from `y`.

        `top` is the largest slope. Each derivative is a polynomial in `y` of one more degree, and
        the slope of a polynomial grows with the square of its degree.
        """
        rounding = max(ROUNDINGS * working_epsilon(self.dtype), 2 * epsilon(self.dtype))
        rounding *= self.order**2
        limit = max(SATURATED_SHARE * top, rounding * self.output * self.cotangent)
        return min(rounding * min(unsaturated, self.cotangent), limit)


@dataclass(frozen=True)
class GradientTolerance:
    """`atol + rtol * |gradient|` above a floor, and never so much that zeros would pass."""

    rtol: float | None = None
    atol: float = 0.0
    judges_kinks: bool = True
    has_long_sums: bool = False  # as a function's higher orders have, of terms that cancel

    def relative(self, dtype: DType, differences: DType | None = None) -> float:
        if self.rtol is not None:
            return self.rtol
        differences = dtype if self.has_long_sums else differences
        resolution = 0.0 if differences is None else DIFFERENCES_RTOL[precision(differences)]
        return max(GRADIENT_RTOL[precision(dtype)], resolution)

    @np.errstate(over="ignore")  # an infinite floor gives way to the others
    def allowed(
        self, gradient: Array, rtol: float, scales: GradientScales, measured: Conditioning
    ) -> Array:
        dtype, sizes, whole = scales.dtype, magnitudes(gradient), rms(gradient)
        top, ceiling = float(sizes.max(initial=0.0)), LARGEST_ROUNDING[precision(dtype)]
        # Even a float64 kernel has float32 attributes, and its slope may be a difference of them.
        rounding = max(4 * ROUNDINGS * epsilon(dtype), 2 * epsilon(FLOAT32))
        constants = min(rounding * top, ceiling * scales.cotangent)
        fed = rtol * measured.spread
        if self.rtol is not None:  # the kernel may be an approximation, with an absolute error
            fed = rtol * np.fmax(measured.spread - 8 * sizes, scales.cotangent)
        floor = np.fmin(rtol * whole, fed + constants + 2 * measured.noise)
        allowed = self.atol + np.maximum(rtol * sizes, floor)
        allowed = np.minimum(allowed, 0.5 * np.maximum(sizes, whole))
        if self.rtol is None:
            allowed = np.maximum(allowed, scales.saturation(top, measured.unsaturated))
            allowed = np.maximum(allowed, _of_cancellation(dtype, measured))
        return np.asarray(allowed)

    def is_looser_than_default(self, dtype: DType) -> bool:
        return self.atol > 0 or self.relative(dtype) > GradientTolerance().relative(dtype)


def _of_cancellation(dtype: DType, measured: Conditioning) -> Array | float:
    """A sum that lands near zero still carries the rounding of its terms."""
    return ROUNDINGS * working_epsilon(dtype) * measured.cancellation
