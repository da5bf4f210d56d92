"""The scalar that is differentiated: the outputs' dot product with the cotangents.

All the inputs count as one flat vector of components, and a complex element is two of those: its
real and imaginary parts. Paddle's gradient of a complex input is then the ordinary gradient.
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from optest.dtypes import FLOAT32, Array, DType, as_double, coarsest, epsilon, precision
from optest.engine.tolerance import rms, typical

Function = Callable[[Sequence[Array]], Sequence[Array] | None]  # None: it refuses those inputs
HUGE = 2_000_000  # elements. To compute such an array again is better than to keep it


@dataclass(frozen=True)
class Steps:
    """Step sizes for one precision, relative to the input's size."""

    usual: float
    others: tuple[float, ...]  # for noisy functions, and for stepping between kinks
    ladder: tuple[float, float, float]  # for one element: largest, smallest, ratio


STEPS = {
    "float64": Steps(1e-6, (1e-4, 1e-8, 1e-3, 1e-10), (1e-2, 1e-9, 10)),
    "float32": Steps(3e-3, (3e-2, 3e-4, 3e-5), (1e-1, 1e-5, 4)),
    "float16": Steps(3e-2, (1e-1, 1e-2), (0.25, 4e-3, 2)),
    "bfloat16": Steps(1e-1, (0.25, 3e-2), (0.5, 3e-2, 2)),
}


def components(*arrays: Array) -> Array:
    """The arrays as one flat float64 vector."""
    flat = [np.ascontiguousarray(as_double(each)).ravel().view(np.float64) for each in arrays]
    return flat[0] if len(flat) == 1 else np.concatenate(flat)


def random_signed(rng: np.random.Generator, size: int) -> Array:
    """Random numbers near 1 or -1. None is near zero, so that no element goes unweighted."""
    magnitudes = rng.uniform(-0.5, 0.5, size)
    magnitudes += np.copysign(0.75, magnitudes)
    return magnitudes


def random_cotangent(rng: np.random.Generator, like: Array, rounding: DType) -> Array:
    """A cotangent for the output `like` that `rounding` holds exactly."""
    is_complex = like.dtype.kind == "c"
    parts = random_signed(rng, like.size * (2 if is_complex else 1))
    parts = parts.astype(precision(rounding))
    if parts.dtype == FLOAT32 and not is_complex:  # each path can then be fed this very array
        return parts.reshape(like.shape)
    return as_double(parts).view(np.complex128 if is_complex else np.float64).reshape(like.shape)


def is_huge(array: Array) -> bool:
    return array.size >= HUGE


def norm(vector: Array) -> float:
    """The squares of tiny changes would be zero, and any such function would look linear."""
    size = float(np.sqrt(np.einsum("i,i", vector, vector)))
    return rms(vector) * vector.size**0.5 if size < 1e-150 else size


class Loss:
    """The loss around one point. `x` and `y` are the components of the inputs and the outputs."""

    def __init__(
        self,
        function: Function,
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        cotangents: Sequence[Array],
    ) -> None:
        self._function, self.inputs = function, inputs
        self._shapes = [output.shape for output in outputs]
        self.x, self.y = components(*inputs), components(*outputs)
        is_float32 = [each.dtype for each in cotangents] == [FLOAT32]  # exact, and half the size
        self.weights = cotangents[0].ravel() if is_float32 else components(*cotangents)
        sizes = (each.size * (2 if each.dtype.kind == "c" else 1) for each in inputs)
        self.parts = [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]  # by input
        self.dtype = coarsest(each.dtype for each in (*inputs, *outputs))
        self.steps = STEPS[precision(self.dtype)]
        self.scale = self.by_input(self.x, lambda part: typical(part) or 1.0)
        self._runs = [0]  # shared with its copies

    @property
    def runs(self) -> int:
        return self._runs[0]

    def by_input(self, vector: Array, measure: Callable[[Array], float]) -> Array:
        """For each component, the measure of its input's part of the vector."""
        if len(self.parts) == 1:
            return np.broadcast_to(measure(vector), vector.shape)
        parts = [vector[part] for part in self.parts]
        return np.repeat(list(map(measure, parts)), [part.size for part in parts])

    def selector(self, indices: Array) -> Array | slice:
        """A slice if they are all the components in order, since that gives views and no copies."""
        is_all = indices.size == self.x.size and bool(np.all(indices[1:] > indices[:-1]))
        return slice(None) if is_all else indices

    def moved(self, indices: Array | slice, offsets: Array | float) -> Array:
        """`x` with those components moved, as the inputs' dtypes hold it."""
        x = self.x.copy()
        x[indices] += offsets
        for part, like in zip(self.parts, self.inputs, strict=True):
            x[part] = x[part].astype(precision(like.dtype), copy=False)
        return x

    def as_inputs(self, x: Array) -> list[Array]:
        arrays = []
        for part, like in zip(self.parts, self.inputs, strict=True):
            flat = x[part].view(np.complex128) if like.dtype.kind == "c" else x[part]
            arrays.append(flat.astype(like.dtype, copy=False).reshape(like.shape))
        return arrays

    def outputs_at(self, x: Array) -> Array:
        """The outputs' components: NaN outside the domain, and where an output's size jumps."""
        self._runs[0] += 1
        outputs = self._function(self.as_inputs(x))
        if outputs is None or [output.shape for output in outputs] != self._shapes:
            return np.full_like(self.y, np.nan)
        return components(*outputs)

    def centred_at(self, x: Array) -> "Loss":
        other = copy.copy(self)
        other.x, other.y = x, self.outputs_at(x)
        return other

    def changes(self, after: Array, before: Array) -> Array:
        """Each output's share of the loss's change. One that did not move adds no rounding."""
        difference = after - before
        if not np.isfinite(difference.sum()):
            difference[(after == before) | (np.isnan(after) & np.isnan(before))] = 0.0
        difference *= self.weights
        return difference

    def changes_at(self, x: Array) -> Array:
        return self.changes(self.outputs_at(x), self.y)

    def rounding(self, changes: Array) -> float:
        """The rounding error of the loss's change: that of the outputs which moved."""
        moved = changes != 0
        terms = self.y[moved]
        terms *= self.weights[moved]
        return epsilon(self.dtype) * norm(terms)

    def is_rounded_to_float32(self, changes: Array) -> bool:
        """Whether the outputs move in steps that are as small as float32's, and no smaller."""
        moved = (changes != 0) & np.isfinite(changes)
        steps, y = np.abs(changes[moved] / self.weights[moved]), self.y[moved]
        is_narrow = np.array_equal(y, y.astype(FLOAT32))
        return is_narrow and bool(np.any(steps <= 4 * epsilon(FLOAT32) * np.abs(y)))
