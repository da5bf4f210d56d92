"""The scalar that is differentiated: the outputs' dot product with the cotangents.

A complex array counts as its real and imaginary parts side by side. Paddle's gradient of a
complex input is then the ordinary gradient of this loss.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from optest.dtypes import Array, DType, as_double, coarsest, precision
from optest.tolerance import typical


@dataclass(frozen=True)
class Steps:
    """Step sizes for one precision, relative to the input's size."""

    usual: float
    coarse: float  # large enough that "nothing moved" means a zero gradient, not rounding
    others: tuple[float, ...]  # for rough or noisy functions, and for stepping between kinks
    ladder: tuple[float, float, float]  # for one element: largest, smallest, ratio


STEPS = {
    "float64": Steps(1e-6, 1e-4, (1e-8, 1e-3, 1e-10, 1e-12), (1e-2, 1e-9, 10)),
    "float32": Steps(3e-3, 3e-2, (3e-4, 3e-5, 3e-6), (1e-1, 1e-5, 4)),
    "float16": Steps(3e-2, 1e-1, (1e-2,), (0.25, 4e-3, 2)),
    "bfloat16": Steps(1e-1, 0.25, (3e-2,), (0.5, 3e-2, 2)),
}


def components(array: Array) -> Array:
    """The array as a flat float64 vector."""
    return np.ascontiguousarray(as_double(array)).ravel().view(np.float64)


def random_signed(rng: np.random.Generator, size: int) -> Array:
    """Signed, of unit scale, and nowhere near zero, so that no element goes unweighted."""
    magnitudes = rng.uniform(-0.5, 0.5, size)
    return magnitudes + np.copysign(0.75, magnitudes)


def random_cotangent(rng: np.random.Generator, like: Array, rounding: DType) -> Array:
    """A cotangent for the output `like` that `rounding` holds exactly."""
    is_complex = like.dtype.kind == "c"
    parts = random_signed(rng, like.size * (2 if is_complex else 1))
    parts = parts.astype(precision(rounding)).astype(np.float64)
    return (parts.view(np.complex128) if is_complex else parts).reshape(like.shape)


class Loss:
    """The loss as a function of one input, around the point that the case gives."""

    def __init__(
        self,
        function: Callable[[Array], Sequence[Array]],
        point: Array,
        outputs: Sequence[Array],
        cotangents: Sequence[Array],
    ) -> None:
        self._function = function
        self._point = point
        self.shape = point.shape
        self._shapes = [output.shape for output in outputs]
        self.x = components(point)
        self.y = np.concatenate([components(output) for output in outputs])
        self.weights = np.concatenate([components(cotangent) for cotangent in cotangents])
        self.dtype = coarsest([point.dtype, *(output.dtype for output in outputs)])
        self.steps = STEPS[precision(self.dtype)]
        self.scale = typical(self.x) or 1.0
        self.runs = 0

    def move(self, indices: Array, offsets: Array | float) -> tuple[Array, Array]:
        """Run with those components moved. Returns the move as rounded, and the outputs."""
        moved = self.x.copy()
        moved[indices] = (moved[indices] + offsets).astype(precision(self._point.dtype))
        as_point = moved.view(np.complex128) if self._point.dtype.kind == "c" else moved
        self.runs += 1
        outputs = self._function(as_point.astype(self._point.dtype).reshape(self._point.shape))
        if [output.shape for output in outputs] != self._shapes:
            y = np.full_like(self.y, np.nan)  # a jump: an output's size depends on the values
        else:
            y = np.concatenate([components(output) for output in outputs])
        return moved[indices] - self.x[indices], y

    def change(self, after: Array, before: Array) -> float:
        """Outputs are subtracted first, so those that did not move add no rounding error."""
        difference = after - before
        if not np.isfinite(total := float(np.sum(difference * self.weights))):
            difference[(after == before) | (np.isnan(after) & np.isnan(before))] = 0.0
            total = float(np.sum(difference * self.weights))
        return total
