"""Judge a whole gradient, in a number of runs that does not grow with its size if it is right.

Probes vouch for the smooth components. What they leave is a kink, a tie or a suspect. Only a single
component, or a single tie, is ever called wrong.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from optest.dtypes import Array, epsilon, precision
from optest.numeric import element
from optest.numeric.element import Slopes
from optest.numeric.loss import Loss, norm, random_signed
from optest.numeric.probes import DIRECTIONS, Claim, Prober, Screening, Sizes
from optest.numeric.ties import STEP, Ties
from optest.tolerance import largest

FAN_OUT = 4
NOISY_DEPTH = 3  # noise is not worth more than this many splits
ENOUGH_WRONG = 10
MAX_RUNS = 5_000
LARGE = 5_000  # components. From here on, a run costs more than the work around it
MAX_EXHAUSTIVE_ELEMENTS = 100_000
STAND_IN = 200  # for an infinite input, as a multiple of the largest finite one


@dataclass
class Verdict:
    """Indices count components: a complex element has two."""

    at_kinks: Array  # a mask. There, another gradient may be right too
    unjudged: Array  # a mask: jumps, values that are not finite, and what noise hides
    wrong: dict[int, float] = field(default_factory=dict)  # with the nearest valid slope
    wrong_ties: list[Array] = field(default_factory=list)  # their gradients do not add up
    complete: bool = True  # False if the search stopped at enough wrong components
    repeatable: bool = True  # False if the same input gave two different losses

    @property
    def right(self) -> bool:
        return self.repeatable and not self.wrong and not self.wrong_ties


@dataclass(frozen=True)
class Method:
    """What the search may use besides the loss, and what the caller asks of it."""

    rng: np.random.Generator
    # The kernel's own gradient at another point. It shows where to look, and is never trusted.
    gradient_at: Callable[[Array], Array | None] = lambda x: None
    relaxed: Callable[[], Array] | None = None  # the allowances, with conditioning measured
    first_step: float | None = None  # absolute
    exhaustive: bool = False
    judges_kinks: bool = True


def verify(loss: Loss, claim: Claim, method: Method, only: Array | None = None) -> Verdict:
    """`only` is a mask of the components to judge."""
    with np.errstate(all="ignore"):
        near, far = _with_stand_ins(loss)
        search = _Search(near, claim, method, far)
        indices = np.arange(loss.x.size) if only is None else search.with_their_ties(only)
        if _is_repeatable(near):
            search.judge(indices)
        else:
            search.verdict.repeatable = False
    return search.verdict


def _is_repeatable(loss: Loss) -> bool:
    change = float(loss.changes(loss.outputs_at(loss.x), loss.y).sum())
    return not change or not abs(change) > 1e3 * epsilon(loss.dtype) * norm(loss.y * loss.weights)


def _with_stand_ins(loss: Loss) -> tuple[Loss, Loss | None]:
    """A mask of `-inf` acts as a very low number does. A second, lower one shows if it matters."""
    infinite = np.isinf(loss.x)
    if not infinite.any() or np.isnan(loss.y).any():
        return loss, None
    limit = 3e2 if precision(loss.dtype) == "float16" else 1e30
    size = min(STAND_IN * max(largest(loss.x), 1.0), limit)
    points = (np.where(infinite, np.copysign(each, loss.x), loss.x) for each in (size, 100 * size))
    near, far = (loss.around(x) for x in points)
    # `nan_to_num` treats an infinity as no large number, and then there is no limit to take.
    gaps = [np.abs(each.y - loss.y)[np.isfinite(loss.y)] for each in (near, far)]
    is_limit = np.all(gaps[1] <= gaps[0] / 2 + 16 * epsilon(loss.dtype) * largest(loss.y))
    return (near, far) if is_limit and np.isfinite([near.y, far.y]).all() else (loss, None)


class _Search:
    def __init__(self, loss: Loss, claim: Claim, method: Method, far: Loss | None = None) -> None:
        self.loss, self.claim, self.method, self.far = loss, claim, method, far
        self.prober = Prober(loss, claim, method.rng)
        self.verdict = Verdict(np.zeros(loss.x.size, bool), np.zeros(loss.x.size, bool))
        self.last_run = loss.runs + MAX_RUNS
        self.is_relaxed = method.relaxed is None
        self.is_beside_a_kink = False
        # How many components to examine: where nothing else vouches for them, and in ties.
        self.most_examined, self.most_in_ties = (200, 8) if loss.x.size < LARGE else (24, 1)

    @cached_property
    def ties(self) -> Ties:
        return Ties(self.loss)

    @cached_property
    def plans(self) -> list[Sizes]:
        steps, prober, given = self.loss.steps, self.prober, self.method.first_step
        first: list[Sizes] = [lambda indices: np.full(indices.size, given)] if given else []
        coarse, *others = steps.others
        plans = [
            prober.absolute(steps.usual),
            prober.absolute(coarse),
            prober.relative(steps.usual),
        ]
        return [*first, *plans, *map(prober.absolute, others), prober.relative(coarse)]

    def with_their_ties(self, mask: Array) -> Array:
        return np.flatnonzero(self.ties.closure(np.flatnonzero(mask), np.arange(mask.size)))

    def judge(self, indices: Array) -> None:
        is_point = np.isfinite(self.loss.x[indices])
        self.judge_inputs_that_are_no_numbers(indices[~is_point])
        is_number = np.isfinite(self.claim.gradient[indices])
        self.judge_steep(indices[is_point & ~is_number])
        indices = indices if (is_point & is_number).all() else indices[is_point & is_number]
        first = self.screen(indices, self.plans[: 1 + bool(self.method.first_step)])
        if (left := first.left).size:
            is_rough, nearby = self.find_kinks(left)
            plans = self.plans if first.disagreement else self.plans[1:]
            smooth = self.screen(left[~is_rough], plans, self.claim.coarse_share)
            # A jump does not show in the gradient, as at the zeros of `sign`.
            is_exact = self.ties.is_exact(smooth.left) if smooth.left.size else smooth.left > 0
            may_jump = is_exact & (not smooth.disagreement)
            self.narrow(smooth.left[~may_jump], 0)
            self.judge_kinks(np.append(left[is_rough], smooth.left[may_jump]), nearby)
        if self.method.exhaustive:
            for index in indices[~self.verdict.at_kinks[indices]].tolist():
                self.examine(index)

    def screen(self, indices: Array, plans: list[Sizes], share: float = 0.0) -> Screening:
        screening = self.prober.screen(indices, plans, share)
        if screening.disagreement and self.relax():
            return self.prober.screen(screening.left, [screening.disagreement, *plans], share)
        return screening

    def relax(self) -> bool:
        """Measuring the conditioning takes runs, so it waits until something is in doubt."""
        was_strict, self.is_relaxed = not self.is_relaxed, True
        if was_strict and self.method.relaxed:
            self.claim.allowed = self.method.relaxed()
        return was_strict

    def narrow(self, indices: Array, depth: int) -> None:
        """Split the suspects until each part is vouched for, or is one component."""
        if indices.size > FAN_OUT and not self.must_stop(indices):
            share = 0.25 if depth >= NOISY_DEPTH else self.claim.coarse_share
            for part in np.array_split(indices, FAN_OUT):
                if not self.must_stop(part):
                    self.narrow(self.screen(part, self.plans, share).left, depth + 1)
        elif indices.size <= FAN_OUT:
            self.examine_each(indices)

    def must_stop(self, indices: Array) -> bool:
        if len(self.verdict.wrong) >= ENOUGH_WRONG:
            self.verdict.complete = False
        elif self.loss.runs <= self.last_run:
            return False
        self.verdict.unjudged[indices] = True
        return True

    # Kinks and ties.

    def gradients_beside(self, indices: Array, move: Array) -> list[tuple[Array, Array]]:
        """The points on either side, each with the kernel's gradient there."""
        points = (self.loss.moved(indices, sign * move) for sign in (1, -1))
        return [(x, found) for x in points if (found := self.method.gradient_at(x)) is not None]

    def differ(self, first: Array, others: list[Array], indices: Array) -> Array:
        """At which components those gradients are very different, with all that tie with them."""
        here, changed = first[indices], np.full(indices.size, not others)
        share = min(10 * STEP * self.loss.steps.usual, 0.1)  # far more than curvature makes of it
        noise = self.claim.rtol * self.claim.typical[indices]
        for there in (each[indices] for each in others):
            size = np.maximum(np.abs(here), np.abs(there))
            changed |= ~(np.abs(there - here) <= share * size + noise)
        return self.ties.closure(indices[changed], indices) if changed.any() else changed

    def find_kinks(self, indices: Array) -> tuple[Array, list[Array]]:
        sizes = 2 * self.prober.absolute(self.loss.steps.usual)(indices)
        sides = self.gradients_beside(indices, sizes * random_signed(self.method.rng, sizes.size))
        nearby = [gradient for _, gradient in sides]
        here = self.method.gradient_at(self.loss.x)  # the claim may be another path's
        return self.differ(self.claim.gradient if here is None else here, nearby, indices), nearby

    def judge_kinks(self, indices: Array, nearby: list[Array]) -> None:
        if not indices.size:
            return
        self.verdict.at_kinks[indices] = is_exact = self.ties.is_exact(indices)
        # Most of the others are only near a kink, and a smaller step stays clear of it.
        usual, prober = self.loss.steps.usual, self.prober
        plans = [self.ties.between_the_values, prober.relative(usual), prober.absolute(usual**1.5)]
        near = self.screen(indices[~is_exact], plans, self.claim.coarse_share)
        if near.disagreement:
            self.narrow(near.left, 0)
        indices = np.append(indices[is_exact], near.left[: 0 if near.disagreement else None])
        self.verdict.at_kinks[indices] = True
        if not indices.size or not self.method.judges_kinks:
            return
        if self.judge_ties(indices, nearby):
            return
        sides = self.gradients_beside(indices, self.ties.move(indices, self.method.rng))
        ends = [gradient for _, gradient in sides] or [self.claim.gradient]
        bends = self.differ(ends[0], ends[1:], indices)
        if not bends.any() or not self.judge_ties(indices[~bends], nearby):
            bends[:] = True
        self.judge_between(indices[bends], sides)

    def judge_between(self, indices: Array, sides: list[tuple[Array, Array]]) -> None:
        """A gradient at a kink is valid if it lies between verified ones on its two sides."""
        if not indices.size or self.is_beside_a_kink:
            self.verdict.unjudged[indices] = True
            return
        ends = [self.verified_beside(indices, *side) for side in sides]
        low, high = np.full((2, indices.size), np.nan)
        for end in ends:
            low, high = np.fmin(low, end), np.fmax(high, end)
        claimed = self.claim.gradient[indices]
        curvature = 4 * STEP * self.loss.steps.usual * np.maximum(np.abs(low), np.abs(high))
        beyond = np.maximum(low - claimed, claimed - high) - curvature - self.claim.target(indices)
        outside = ~(beyond <= 0)
        self.examine_each(indices[outside][np.argsort(-beyond[outside])], self.most_examined)

    def verified_beside(self, indices: Array, x: Array, gradient: Array) -> Array:
        """The gradient of those components at `x`, with NaN where differences do not confirm it."""
        loss, claim = self.loss.around(x), self.claim
        if np.isnan(loss.y).sum() > np.isnan(self.loss.y).sum():  # outside the domain
            return np.full(indices.size, np.nan)
        loss.scale = np.abs(x - self.loss.x) / (STEP * loss.steps.usual)
        there = Claim(loss, gradient, claim.allowed, claim.rtol, loss.dtype)
        search = _Search(loss, there, Method(self.method.rng, self.method.gradient_at))
        search.is_beside_a_kink, search.last_run = (
            True,
            min(self.last_run, loss.runs + MAX_RUNS // 5),
        )
        search.judge(indices)
        doubted = [*search.verdict.wrong, *(i for tie in search.verdict.wrong_ties for i in tie)]
        self.examine_each(np.array(doubted, int), self.most_examined)
        search.verdict.unjudged[doubted] = True
        return np.where(search.verdict.unjudged[indices], np.nan, gradient[indices])

    def judge_ties(self, indices: Array, nearby: list[Array]) -> bool:
        """The gradients of a tie must add up. False if moving it as one is no smooth move."""
        axes = self.ties.free_axes(indices, self.prober) if indices.size else None
        if axes is None:
            return not indices.size

        if (add_up := self.add_up(indices, axes)) is None or (
            not add_up and self.has_stand_ins(indices)
        ):
            self.narrow(indices, 0)  # noise hides the sum, or it is a tie of stand-ins
            return True
        if not add_up:
            while (numbers := np.unique(self.ties.of[indices])).size > 1:
                is_low = self.ties.of[indices] < numbers[numbers.size // 2]
                indices = indices[
                    is_low if self.add_up(indices[is_low], axes) is False else ~is_low
                ]
            if indices.size > 1 and self.add_up(indices, axes) is False:
                self.verdict.wrong_ties.append(indices)
            self.examine_each(indices, self.most_in_ties)
            self.verdict.unjudged[indices] = False
            return True
        # A right sum may still be shared out wrongly, so the boldest shares are examined.
        claimed = self.claim.gradient[indices]
        seen = np.array([np.zeros(indices.size), *(gradient[indices] for gradient in nearby)])
        beyond = np.fmax(seen.min(0) - claimed, claimed - seen.max(0))
        for index in indices[np.argsort(-beyond)[: self.most_in_ties]].tolist():
            self.conclude(index, self.slopes_at_a_kink(index))
        return True

    def add_up(self, indices: Array, axes: list[int]) -> bool | None:
        """None if the differences are too noisy to tell."""
        for _ in range(DIRECTIONS):
            probe = self.prober.probe(indices, self.ties.move(indices, self.method.rng, axes))
            if probe.residual <= np.min(self.claim.target(indices) * np.abs(probe.offsets)):
                continue
            unseen = 8 * epsilon(self.loss.dtype) * largest(self.loss.y * self.loss.weights)
            if probe.residual > unseen and not probe.explains(probe.residual):
                return False
            if probe.residual > np.median(self.claim.typical[indices] * np.abs(probe.offsets)) / 2:
                return None
        return True

    def has_stand_ins(self, indices: Array) -> bool:
        return self.far is not None and bool(np.any(self.far.x[indices] != self.loss.x[indices]))

    # Single components.

    def judge_inputs_that_are_no_numbers(self, indices: Array) -> None:
        self.verdict.unjudged[indices] = True
        if self.method.judges_kinks and np.isfinite(self.loss.y).all():  # the operator masks them
            spoilt = indices[np.isnan(self.claim.gradient[indices])]
            self.verdict.wrong |= dict.fromkeys(spoilt.tolist(), 0.0)

    def judge_steep(self, indices: Array) -> None:
        """The gradient is NaN or infinite. Those that the slope nearby suits least come first."""
        if not indices.size:
            return
        signs, slopes = np.sign(self.claim.gradient[indices]), np.full(indices.size, np.nan)
        for _, gradient in self.gradients_beside(indices, self.ties.move(indices, self.method.rng)):
            slopes = np.fmax(slopes, signs * gradient[indices])
        order = np.argsort(np.nan_to_num(slopes, nan=-np.inf))
        self.examine_each(indices[order], self.most_examined)
        if not self.verdict.unjudged[indices[order[: self.most_examined]]].any():
            self.verdict.unjudged[indices[slopes > 0]] = False
        self.verdict.at_kinks[indices] = True

    def examine_each(self, indices: Array, most: int | None = None) -> None:
        self.verdict.unjudged[indices[indices.size if most is None else most :]] = True
        for number, index in enumerate(indices[:most].tolist()):
            if self.must_stop(indices[number:]):
                return
            self.examine(index)

    def examine(self, index: int) -> None:
        loss, claimed = self.loss, self.claim.gradient[index]
        rungs, fed = [], np.zeros(loss.y.size, bool)
        for rung in element.ladder(loss, index, fed):
            # Any small enough step agrees with zero, so zero must face the best estimate.
            if rung.slope and abs(rung.slope - claimed) <= self.claim.target(index):
                return
            rungs.append(rung)
        slopes = element.smooth_slope(rungs, self.claim.typical[index])
        if slopes and self.admits(index, slopes):
            return
        if slopes and not fed.any():
            slopes = self.slope_that_moves_nothing(index, rungs[0].step)
        elif slopes and not any(rung.is_float32_rounding for rung in rungs):
            unseen = 16 * loss.rounding(fed)
            is_stair = any(not r.slope and abs(slopes.low) * r.step > unseen for r in rungs)
            slopes = Slopes(0.0, 0.0) if is_stair else slopes
        elif not slopes and self.method.judges_kinks:
            slopes = self.slopes_at_a_kink(index, fed)
            self.verdict.at_kinks[index] = True
        if slopes and not self.admits(index, slopes) and self.ties.is_exact(np.array([index])):
            in_a_tie = self.slopes_at_a_kink(index, fed)
            slopes = in_a_tie if in_a_tie and self.admits(index, in_a_tie) else slopes
        self.conclude(index, slopes)

    def slope_that_moves_nothing(self, index: int, step: float) -> Slopes | None:
        """Zero, unless the outputs that it feeds are too large to show the claimed one."""
        loss, claimed = self.loss, abs(self.claim.gradient[index])
        if claimed * step > 16 * loss.rounding(loss.weights):
            return Slopes(0.0, 0.0)
        fed = element.outputs_fed_by(loss, index)
        may_feed_nan = np.isnan(loss.y).any() and not fed.any()
        if may_feed_nan or not np.isfinite(error := 4 * loss.rounding(fed) / step):
            return None
        return self.if_sure_enough(index, Slopes(0.0, 0.0, error))

    def slopes_at_a_kink(self, index: int, fed: Array | None = None) -> Slopes | None:
        step = float(self.ties.step(np.array([index]))[0])
        slopes = element.slopes_at_a_kink(self.loss, index, step, self.ties.equals(index))
        if slopes and fed is not None:  # they may not have moved at so small a step
            hidden = element.CLOSER * self.loss.rounding(fed & np.isfinite(self.loss.y)) / step
            slopes = replace(slopes, error=slopes.error + hidden)
        return slopes and self.if_sure_enough(index, slopes)

    def if_sure_enough(self, index: int, slopes: Slopes) -> Slopes | None:
        size = max(abs(slopes.low), abs(slopes.high), self.claim.typical[index])
        return slopes if slopes.error <= size / 2 or not self.admits(index, slopes) else None

    def admits(self, index: int, slopes: Slopes) -> bool:
        claimed = self.claim.gradient[index]
        return slopes.admit(claimed, float(self.claim.target(index))) or (
            self.relax() and self.admits(index, slopes)
        )

    def conclude(self, index: int, slopes: Slopes | None) -> None:
        if slopes and self.admits(index, slopes):
            return
        claimed = self.claim.gradient[index]
        if slopes is None:
            self.verdict.unjudged[index] = True
        elif not self.may_be_the_limit(index, slope := slopes.nearest(claimed)):
            self.verdict.wrong[index] = slope

    def may_be_the_limit(self, index: int, slope: float) -> bool:
        """Whether the slope is still on its way to the claim, as the stand-ins grow."""
        if self.far is None:
            return False
        step = self.loss.steps.others[0] * max(abs(self.far.x[index]), self.loss.scale[index])
        there = element.difference(self.far, index, step).slope
        error = np.nan_to_num(abs(self.claim.gradient[index] - there), nan=0, posinf=0)
        return not 10 * abs(there - slope) <= (error or 0.01 * self.claim.typical[index])
