"""Test many components at once, by central differences along random directions.

The measured change and the claimed one differ by a residual. No component can be wrong by much more
than that residual over its own move. So a probe can vouch for components, and never blames one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from optest.dtypes import FLOAT32, Array, DType, epsilon
from optest.engine.numeric.loss import Loss, is_huge, norm, random_signed
from optest.engine.tolerance import rms, typical

DIRECTIONS = 3
ROUNDS = 4  # with one step size. Each leaves smaller elements than the last
MARGIN = 8  # a residual is explained by an error that is up to this many times smaller
TINY_SHARE = 1e-3  # any large tensor has so many tiny elements. They get no round of their own
LEAST_MOVE = 1.5  # from one end of a probe to the other, as a multiple of its size
SMALL_ELEMENTS = 100  # a small element is known to this many times the tolerance, of its own size

Sizes = Callable[[Array], Array]  # from components to how far each is moved; 0 leaves it out
Offsets = Callable[[], Array]  # the same move at each call. A run has more room without it


class Claim:
    """A gradient, and how closely each of its components is to be known."""

    def __init__(
        self, loss: Loss, gradient: Array, allowed: Callable[[], Array], rtol: float, dtype: DType
    ) -> None:
        self.gradient, self.rtol, self.dtype = gradient, rtol, dtype
        self.allowed = allowed if is_huge(gradient) else cache(allowed)  # a run needs the room
        unit = typical(loss.weights)

        def size_of(part: Array) -> float:
            """The median, unless most elements are huge, or are too small to be seen."""
            return float(np.clip(typical(part) or unit, min(rms(part), unit) / 10, 100 * unit))

        self.typical = loss.by_input(gradient, size_of)
        self.coarse_share = min(SMALL_ELEMENTS * rtol, max(2 * rtol, 1e-4), 0.25)

    def target(self, indices: Array | slice | int) -> Array:
        """The error that those components may have."""
        allowed = self.allowed()[indices]
        own = min(SMALL_ELEMENTS * self.rtol, 0.25) * np.abs(self.gradient[indices])
        own = np.fmin(own, self.rtol * self.typical[indices])
        return np.asarray(np.fmax(own, allowed))


class Probe:
    """A central difference of the loss, against what the claim makes of the same move."""

    def __init__(self, loss: Loss, claim: Claim, indices: Array, offsets: Offsets) -> None:
        self._loss, self._at, self._offsets = loss, loss.selector(indices), offsets
        self._gradient = claim.gradient[self._at]
        self._ends: list[Array] = []  # each output's change towards either end, unless it is huge
        self._has_moved = np.zeros(loss.y.size, bool)
        self.is_rounded_to_float32 = False  # by the kernel, whatever its dtype
        (right, right_size), (left, left_size) = self._to_an_end(1), self._to_an_end(-1)
        self.residual = abs(right - left)
        self.is_still = not self.residual and not self._has_moved.any()
        cancelling = epsilon(loss.dtype) * norm(self._gradient * loss.x[self._at])  # in the outputs
        of_the_claim = epsilon(claim.dtype) * (right_size + left_size) + cancelling
        self._rounding = MARGIN * (loss.rounding(self._has_moved) + of_the_claim)

    def explains(self, residual: float) -> bool:
        """Whether noise, curvature or a kink accounts for it. The claim has no say in that."""
        if not residual > self._rounding:
            return True
        right, left = self._ends or map(self._changes, (1, -1))
        half_right, half_left = map(self._changes, (0.5, -0.5))
        slope_error = norm(right - left - 2 * (half_right - half_left))
        bend_error = norm(right + left - 4 * (half_right + half_left))
        return not residual > self._rounding + MARGIN * (slope_error + bend_error)

    def _to_an_end(self, sign: int) -> tuple[float, float]:
        """The loss's change less the claimed one, and the size of the claim's terms."""
        loss = self._loss
        point = loss.moved(self._at, sign * self._offsets())
        terms = (point[self._at] - loss.x[self._at]) * self._gradient
        claimed, size, is_claimed = float(terms.sum()), norm(terms), terms.any()
        del terms  # the run needs the room
        changes = loss.changes_at(point)
        self._has_moved |= changes != 0
        if sign > 0 and not is_claimed:
            self.is_rounded_to_float32 = loss.is_rounded_to_float32(changes)
        if not is_huge(changes):
            self._ends.append(changes)
        return float(changes.sum()) - claimed, size

    def _changes(self, share: float) -> Array:
        return self._loss.changes_at(self._loss.moved(self._at, share * self._offsets()))


@dataclass(frozen=True)
class Screening:
    left: Array  # the components that no probe has vouched for
    disagreement: Sizes | None = None  # with that plan, one of them seems to be wrong


class Prober:
    """Makes probes, and works out which components they vouch for."""

    def __init__(self, loss: Loss, claim: Claim, rng: np.random.Generator) -> None:
        self.loss, self.claim, self.rng = loss, claim, rng
        self._epsilon = epsilon(loss.dtype)  # of the kernel, which may work in a narrower type

    def absolute(self, step: float) -> Sizes:
        if (scale := self.loss.scale).strides == (0,) and scale.size:  # one number serves for all
            return lambda indices: np.broadcast_to(step * scale[0], indices.shape)
        return lambda indices: step * scale[indices]

    def relative(self, step: float) -> Sizes:
        """Steps in proportion to each component. They never cross zero, where most kinks are."""
        return lambda indices: step * np.abs(self.loss.x[indices])

    def probe(self, indices: Array, offsets: Offsets) -> Probe:
        probe = Probe(self.loss, self.claim, indices, offsets)
        if probe.is_rounded_to_float32:
            self._epsilon = max(self._epsilon, epsilon(FLOAT32))
        return probe

    def screen(self, indices: Array, plans: Sequence[Sizes], share: float = 0.0) -> Screening:
        """Vouch for components. Where noise hides the target, a `share` of the typical one does."""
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
        moves = sizes > 2 * epsilon(loss.dtype) * np.abs(loss.x[at])  # or it is lost in rounding
        if not moves.any():
            return moves, moves
        sizes = sizes if moves.all() else np.where(moves, sizes, 0.0)

        def within(allowance: Array) -> Array:
            return np.asarray(moves & (error <= allowance * sizes * LEAST_MOVE))

        least = max(share, claim.rtol)
        loosest = np.max(np.fmax(claim.target(at), least * claim.typical[at]) * sizes)
        chosen = slice(None) if moves.all() else moves
        for _ in range(DIRECTIONS):
            probe = self.probe(indices[chosen], self._random_move(sizes, chosen))
            error = float(np.maximum(error, probe.residual))
            if probe.is_still:  # a slope may yet hide in the outputs' rounding
                error = max(error, self._epsilon * typical(loss.y) * typical(loss.weights))
            if probe.is_still or not error <= loosest * LEAST_MOVE:
                break
        if (settled := within(claim.target(at))).any():
            if np.count_nonzero(~settled) < TINY_SHARE * loss.x.size:
                settled |= within(claim.rtol * claim.typical[at])
            return settled, settled
        if not (probe.is_still or probe.explains(error)):
            return None
        return within(claim.rtol * claim.typical[at]), within(share * claim.typical[at])

    def _random_move(self, sizes: Array, chosen: Array | slice) -> Offsets:
        state = self.rng.bit_generator.state

        def offsets() -> Array:
            self.rng.bit_generator.state = state
            return np.asarray(random_signed(self.rng, sizes.size) * sizes)[chosen]

        return offsets
