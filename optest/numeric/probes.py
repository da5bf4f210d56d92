"""Test many components at once, by central differences along random directions.

The measured change and the claimed one differ by a residual. No component can be wrong by much more
than that residual over its own move. So a probe can vouch for components, and never blames one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from optest.dtypes import FLOAT32, Array, DType, epsilon
from optest.numeric.loss import Loss, norm, random_signed
from optest.tolerance import typical

DIRECTIONS = 3
ROUNDS = 4  # with one step size. Each leaves smaller elements than the last
MARGIN = 8  # a residual is explained by an error that is up to this many times smaller
SMALL_ELEMENTS = 100  # a small element is known to this many times the tolerance, of its own size

Sizes = Callable[[Array], Array]  # from components to how far each is moved; 0 leaves it out


class Claim:
    """A gradient, and how closely each of its components is to be known."""

    def __init__(self, loss: Loss, gradient: Array, allowed: Array, rtol: float, dtype: DType):
        self.gradient, self.allowed, self.rtol, self.dtype = gradient, allowed, rtol, dtype
        self.typical = loss.by_input(gradient, lambda part: typical(part) or typical(loss.weights))
        self.coarse_share = min(SMALL_ELEMENTS * rtol, max(2 * rtol, 1e-4), 0.25)

    def target(self, indices: Array | int) -> Array:
        own = min(SMALL_ELEMENTS * self.rtol, 0.25) * np.abs(self.gradient[indices])
        return np.asarray(
            np.fmax(self.allowed[indices], np.fmin(own, self.rtol * self.typical[indices]))
        )


@dataclass(frozen=True)
class Probe:
    loss: Loss
    indices: Array
    offsets: Array
    move: Array  # from one end to the other, as rounded
    right: Array  # each output's change, towards either end
    left: Array
    residual: float
    rounding: float

    @cached_property
    def is_still(self) -> bool:
        return not self.residual and not self.right.any() and not self.left.any()

    def is_explained(self) -> bool:
        """By the differences' own error: noise, curvature or a kink. The claim has no say in it."""
        if not self.residual > self.rounding:
            return True
        right, left = _ends(self.loss, self.indices, self.offsets / 2)[1:]
        slope_error = norm(self.right - self.left - 2 * (right - left))
        bend_error = norm(self.right + self.left - 4 * (right + left))
        return not self.residual > self.rounding + MARGIN * (slope_error + bend_error)


@dataclass(frozen=True)
class Screening:
    left: Array  # the components that no probe has vouched for
    disagrees: bool  # one of them is wrong, as it seems


class Prober:
    def __init__(self, loss: Loss, claim: Claim, rng: np.random.Generator) -> None:
        self.loss, self.claim, self.rng = loss, claim, rng
        self._epsilon = epsilon(loss.dtype)  # of the kernel, which may work in a narrower type

    def absolute(self, step: float) -> Sizes:
        return lambda indices: step * self.loss.scale[indices]

    def relative(self, step: float) -> Sizes:
        """It never crosses zero, which is where most kinks and poles are."""
        return lambda indices: step * np.abs(self.loss.x[indices])

    def probe(self, indices: Array, offsets: Array) -> Probe:
        loss, gradient = self.loss, self.claim.gradient[indices]
        move, right, left = _ends(loss, indices, offsets)
        claimed, changes = gradient * move, right - left
        residual = abs(float(changes.sum()) - float(claimed.sum()))
        rounding = loss.rounding(changes) + epsilon(self.claim.dtype) * norm(claimed)
        rounding += epsilon(loss.dtype) * norm(gradient * loss.x[indices])  # terms that cancel
        if not gradient.any() and loss.is_rounded_to_float32(right):
            self._epsilon = max(self._epsilon, epsilon(FLOAT32))
        return Probe(loss, indices, offsets, move, right, left, residual, MARGIN * rounding)

    def screen(self, indices: Array, plans: Sequence[Sizes], share: float = 0.0) -> Screening:
        """Where noise hides the target, a `share` of the typical element has to do."""
        claim, best = self.claim, np.full(indices.size, np.inf)
        for sizes_of in plans:
            for _ in range(ROUNDS):
                sizes, enough = sizes_of(indices), max(share, claim.rtol) * claim.typical[indices]
                if not sizes.any():
                    break
                target = claim.target(indices)
                resolution, worst = self._resolve(indices, sizes, np.fmax(target, enough))
                if not (settled := resolution <= target).any():
                    if not worst.is_explained():
                        return Screening(indices, disagrees=True)
                    best = np.fmin(best, resolution)
                    settled = resolution <= claim.rtol * claim.typical[indices]
                if not settled.any():
                    break
                indices, best = indices[~settled], best[~settled]
        return Screening(indices[~(best <= share * claim.typical[indices])], disagrees=False)

    def _resolve(self, indices: Array, sizes: Array, enough: Array) -> tuple[Array, Probe]:
        """The largest error that each component could have, and the probe that was furthest off."""
        moves = sizes > 0
        resolution, worst = np.where(moves, 0.0, np.inf), None
        for _ in range(DIRECTIONS):
            offsets = (sizes * random_signed(self.rng, sizes.size))[moves]
            probe = self.probe(indices[moves], offsets)
            # Where no output moved, a slope may still hide in their rounding.
            hidden = self._epsilon * typical(self.loss.y) * probe.is_still
            error = (
                max(probe.residual, hidden * typical(self.loss.weights))
                if hidden
                else probe.residual
            )
            resolution[moves] = np.maximum(resolution[moves], error / np.abs(probe.move))
            worst = probe if worst is None or not probe.residual <= worst.residual else worst
            if probe.is_still or not (resolution <= enough).any():
                break
        assert worst is not None
        return resolution, worst


def _ends(loss: Loss, indices: Array, offsets: Array) -> tuple[Array, Array, Array]:
    above, below = loss.moved(indices, offsets), loss.moved(indices, -offsets)
    right, left = (loss.changes(loss.outputs_at(each), loss.y) for each in (above, below))
    return above[indices] - below[indices], right, left
