"""Test many components at once, by central differences along random directions.

The measured change and the claimed one differ by a residual. No component can be wrong by much more
than that residual over its own move. So a probe can vouch for components, and never blames one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from optest.dtypes import FLOAT32, Array, DType, epsilon
from optest.engine.numeric.loss import Loss, norm, random_signed
from optest.engine.tolerance import rms, typical

DIRECTIONS = 3
ROUNDS = 4  # with one step size. Each leaves smaller elements than the last
MARGIN = 8  # a residual is explained by an error that is up to this many times smaller
TINY_SHARE = 1e-3  # any large tensor has so many tiny elements. They get no round of their own
LEAST_MOVE = 1.5  # from one end of a probe to the other, as a multiple of its size
SMALL_ELEMENTS = 100  # a small element is known to this many times the tolerance, of its own size

Sizes = Callable[[Array], Array]  # from components to how far each is moved; 0 leaves it out


class Claim:
    """A gradient, and how closely each of its components is to be known."""

    def __init__(self, loss: Loss, gradient: Array, allowed: Array, rtol: float, dtype: DType):
        self.gradient, self.allowed, self.rtol, self.dtype = gradient, allowed, rtol, dtype
        unit = typical(loss.weights)

        def size_of(part: Array) -> float:
            """The median, unless most elements are huge, or are too small to be seen."""
            return float(np.clip(typical(part) or unit, min(rms(part), unit) / 10, 100 * unit))

        self.typical = loss.by_input(gradient, size_of)
        self.coarse_share = min(SMALL_ELEMENTS * rtol, max(2 * rtol, 1e-4), 0.25)

    def target(self, indices: Array | slice | int) -> Array:
        own = min(SMALL_ELEMENTS * self.rtol, 0.25) * np.abs(self.gradient[indices])
        own = np.fmin(own, self.rtol * self.typical[indices])
        return np.asarray(np.fmax(own, self.allowed[indices]))


@dataclass(frozen=True)
class Probe:
    """A central difference of the loss, against what the claim makes of the same move."""

    loss: Loss
    indices: Array | slice
    offsets: Array
    right: Array  # each output's change, towards either end
    left: Array
    residual: float
    rounding: float

    @property
    def is_still(self) -> bool:
        return not self.residual and not self.right.any() and not self.left.any()

    def explains(self, residual: float) -> bool:
        """By the differences' own error: noise, curvature or a kink. The claim has no say in it."""
        if not residual > self.rounding:
            return True
        right, left = (_change(self.loss, self.indices, self.offsets, each) for each in (0.5, -0.5))
        slope_error = norm(self.right - self.left - 2 * (right - left))
        bend_error = norm(self.right + self.left - 4 * (right + left))
        return not residual > self.rounding + MARGIN * (slope_error + bend_error)


@dataclass(frozen=True)
class Screening:
    left: Array  # the components that no probe has vouched for
    disagreement: Sizes | None = None  # with that plan, one of them seems to be wrong


class Prober:
    def __init__(self, loss: Loss, claim: Claim, rng: np.random.Generator) -> None:
        self.loss, self.claim, self.rng = loss, claim, rng
        self._epsilon = epsilon(loss.dtype)  # of the kernel, which may work in a narrower type

    def absolute(self, step: float) -> Sizes:
        if (scale := self.loss.scale).strides == (0,) and scale.size:  # one number serves for all
            return lambda indices: np.broadcast_to(step * scale[0], indices.shape)
        return lambda indices: step * scale[indices]

    def relative(self, step: float) -> Sizes:
        """It never crosses zero, which is where most kinks and poles are."""
        return lambda indices: step * np.abs(self.loss.x[indices])

    def probe(self, indices: Array, offsets: Array) -> Probe:
        """Its arrays may be large. So few of them exist at a time, and fewest during a run."""
        loss, at = self.loss, self.loss.selector(indices)
        right, left = (_change(loss, at, offsets, sign) for sign in (1, -1))
        claimed, its_rounding, is_claimed = self._claimed(at, offsets)
        if not is_claimed and loss.is_rounded_to_float32(right):
            self._epsilon = max(self._epsilon, epsilon(FLOAT32))
        change = right - left
        residual, rounding = abs(float(change.sum()) - claimed), loss.rounding(change)
        return Probe(loss, at, offsets, right, left, residual, MARGIN * (rounding + its_rounding))

    def _claimed(self, at: Array | slice, offsets: Array) -> tuple[float, float, bool]:
        """The change from end to end that the claim gives, its rounding, and if it has any term."""
        loss, gradient = self.loss, self.claim.gradient[at]
        cancelling = epsilon(loss.dtype) * norm(gradient * loss.x[at])  # in the outputs
        terms = loss.moved(at, offsets)[at]
        terms -= loss.moved(at, -offsets)[at]
        terms *= gradient
        rounding = epsilon(self.claim.dtype) * norm(terms) + cancelling
        return float(terms.sum()), rounding, bool(terms.any())

    def screen(self, indices: Array, plans: Sequence[Sizes], share: float = 0.0) -> Screening:
        """Where noise hides the target, a `share` of the typical element has to do."""
        is_near_enough = np.zeros(indices.size, bool)
        for sizes_of in plans:
            for _ in range(ROUNDS):
                if (trial := self._try(indices, sizes_of(indices), share)) is None:
                    return Screening(indices, disagreement=sizes_of)
                settled, is_near = trial
                indices, is_near_enough = indices[~settled], (is_near_enough | is_near)[~settled]
                if not settled.any():
                    break
        return Screening(indices[~is_near_enough])

    def _try(self, indices: Array, sizes: Array, share: float) -> tuple[Array, Array] | None:
        """Which components are settled, and which are within `share`. None if it disagrees."""
        claim, loss, error, at = self.claim, self.loss, 0.0, self.loss.selector(indices)
        is_lost = sizes <= 2 * epsilon(loss.dtype) * np.abs(loss.x[at])  # in rounding
        sizes = np.where(is_lost, 0.0, sizes) if is_lost.any() else sizes
        if not (moves := sizes > 0).any():
            return moves, moves

        def within(allowance: Array) -> Array:
            return np.asarray(moves & (error <= allowance * sizes * LEAST_MOVE))

        hope = np.max(np.fmax(claim.target(at), max(share, claim.rtol) * claim.typical[at]) * sizes)
        chosen = slice(None) if moves.all() else moves
        for direction in range(DIRECTIONS):
            probe = self.probe(
                indices[chosen], (sizes * random_signed(self.rng, sizes.size))[chosen]
            )
            error = float(np.maximum(error, probe.residual))
            if probe.is_still:  # a slope may yet hide in the outputs' rounding
                error = max(error, self._epsilon * typical(loss.y) * typical(loss.weights))
            if probe.is_still or not error <= hope * LEAST_MOVE:
                break
            if direction < DIRECTIONS - 1:
                del probe  # before the next one is made
        if (settled := within(claim.target(at))).any():
            if np.count_nonzero(~settled) < TINY_SHARE * loss.x.size:
                settled |= within(claim.rtol * claim.typical[at])
            return settled, settled
        if not (probe.is_still or probe.explains(error)):
            return None
        return within(claim.rtol * claim.typical[at]), within(share * claim.typical[at])


def _change(loss: Loss, indices: Array | slice, offsets: Array, share: float) -> Array:
    """Each output's change, when those components move by that share of the offsets."""
    return loss.changes(loss.outputs_at(loss.moved(indices, share * offsets)), loss.y)
