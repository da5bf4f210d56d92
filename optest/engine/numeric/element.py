"""The slopes along one component, measured well enough to call its gradient wrong."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from optest.dtypes import Array, epsilon
from optest.engine.numeric.loss import Loss, norm

MAX_RUNGS = 24
TRUSTED_ERROR = 0.2  # an estimate less certain than this share of the gradient's size is no use
CLOSER = 8  # a one-sided slope is taken twice, the second time this much closer
STEEPER = 1.05  # if it grows by this factor, it is infinite


@dataclass(frozen=True)
class Difference:
    step: float
    slope: float  # central
    bend: float  # the right slope minus the left: it shrinks with the step, except at a kink
    rounding: float
    is_float32_rounding: bool = False


@dataclass(frozen=True)
class Slopes:
    """The gradients that are valid. At a kink, that is more than one."""

    low: float
    high: float
    error: float = 0.0

    def nearest(self, claimed: float) -> float:
        return float(np.clip(0.0 if np.isnan(claimed) else claimed, self.low, self.high))

    def bounds(self, allowed: float) -> tuple[float, float]:
        if self.low == self.high and np.isinf(self.low):  # any steep slope of that sign will do
            return (math.ulp(0), self.high) if self.low > 0 else (self.low, -math.ulp(0))
        return self.low - allowed - self.error, self.high + allowed + self.error


def difference(loss: Loss, index: int, step: float, fed: Array | None = None) -> Difference:
    """One central difference. `fed` gathers the outputs that have moved, whose rounding counts."""
    above, below = (loss.moved(np.array([index]), each) for each in (step, -step))
    up, down = above[index] - loss.x[index], below[index] - loss.x[index]
    if up == 0 or down == 0:
        return Difference(step, np.nan, np.nan, np.nan)
    right, left = loss.changes_at(above), loss.changes_at(below)
    moved = (right != 0) | (left != 0)  # beside a kink, both may move by the very same amount
    fed = moved if fed is None else np.logical_or(fed, moved, out=fed)
    return Difference(
        step=up - down,
        slope=float(np.sum(right - left)) / (up - down),
        bend=float(right.sum()) / up - float(left.sum()) / down,
        rounding=loss.rounding(fed) / (up - down),
        is_float32_rounding=loss.is_rounded_to_float32(right),
    )


def ladder(loss: Loss, index: int, fed: Array) -> Iterator[Difference]:
    """Differences at ever smaller steps, down to well below the element's own size."""
    largest, smallest, ratio = loss.steps.ladder
    scale = loss.scale[index]
    size = abs(loss.x[index]) or min(scale, 1.0)
    step = largest * max(size, scale, 1.0)
    for _ in range(MAX_RUNGS):
        if step < smallest * min(size, scale):
            return
        yield difference(loss, index, step, fed)
        step /= ratio


def smooth_slope(rungs: list[Difference], gradient_size: float) -> Slopes | None:
    """The slope where three rungs in a row agree best. None at a kink, a tie or a jump."""
    best: Slopes | None = None
    disagreements = [_disagreement(*pair) for pair in pairwise(rungs)]
    for middle, pair in zip(rungs[1:], pairwise(disagreements), strict=False):
        error = 3 * float(np.max(pair))  # NaN if a step left the domain
        if best is not None and not error < best.error:
            break  # rounding has taken over; far enough down, everything agrees on zero
        if error <= TRUSTED_ERROR * max(abs(middle.slope), gradient_size):
            best = Slopes(middle.slope, middle.slope, error)
    return best


def _disagreement(larger: Difference, smaller: Difference) -> float:
    kink = abs(smaller.bend - larger.bend * smaller.step / larger.step)
    return abs(larger.slope - smaller.slope) + kink + larger.rounding


def slopes_at_a_kink(loss: Loss, index: int, step: float, equals: Array) -> Slopes | None:
    """The valid slopes: each output may take any between its two one-sided ones. None at a jump.

    `equals` are the other components that have this one's size.
    """
    sides = [side for sign in (1, -1) if (side := _one_side(loss, index, sign * step)) is not None]
    if not sides or any(np.isnan(slopes).any() for slopes, _ in sides):
        return None
    bounds = [bound for slopes, _ in sides for bound in slopes]
    if equals.size:
        bounds.append(_slopes_of_a_tie(loss, index, step, equals, bounds[0]))
    low, high = float(np.min(bounds, axis=0).sum()), float(np.max(bounds, axis=0).sum())
    if np.isnan(low) or np.isnan(high):  # infinite slopes of both signs
        return None
    return Slopes(low, high, 4 * sum(error for _, error in sides))


def outputs_fed_by(loss: Loss, index: int) -> Array:
    """A mask of the outputs that depend on it, even if they are too large for a step to move."""
    sizes = np.abs(loss.y[np.isfinite(loss.y)])
    far = max(sizes.max(initial=0.0), abs(loss.x[index]), loss.scale[index])
    moves = [far, -far, *[np.nan] * bool(np.isinf(loss.y).any())]
    changes = [loss.changes_at(loss.moved(np.array([index]), move)) for move in moves]
    return np.asarray(np.any(changes, axis=0))


def _one_side(loss: Loss, index: int, step: float) -> tuple[Array, float] | None:
    """Two bounds of each output's slope, with NaN for a jump, and the error.

    None outside the domain.
    """
    points = [loss.moved(np.array([index]), each) for each in (step, step / CLOSER)]
    moves = [point[index] - loss.x[index] for point in points]
    outputs = list(map(loss.outputs_at, points))
    if not all(moves) or any((np.isnan(each) & ~np.isnan(loss.y)).any() for each in outputs):
        return None
    far, near = (loss.changes(y, loss.y) / move for y, move in zip(outputs, moves, strict=True))
    rounding = 4 * epsilon(loss.dtype) * np.abs(loss.weights * loss.y / moves[1])
    grows = (np.abs(near) > STEEPER * np.abs(far) + rounding) & (near * far > 0)
    jumps = grows & (np.abs(near * moves[1]) > 0.9 * np.abs(far * moves[0]))
    finite = np.isfinite(near) & ~grows
    error = float(np.abs(near - far)[finite].sum()) + norm(rounding[finite & (near != 0)])
    slopes = np.where(jumps, np.nan, np.where(grows, near * np.inf, near))
    fades = STEEPER * np.abs(near) + rounding < np.abs(far)  # as that of `x ** 1.1` does, towards 0
    return np.array([slopes, np.where(fades, 0.0, slopes)]), error


def _slopes_of_a_tie(loss: Loss, index: int, step: float, equals: Array, alone: Array) -> Array:
    """Each output's slope for the whole tie, if it follows this component once that is spread out.

    The middle one of three equal values is their median, and yet it cannot move it alone.
    """
    tie = np.append(equals, index)
    signs = np.where(loss.x[tie] < 0, -1.0, 1.0)
    spread = np.random.default_rng(0).permutation(np.linspace(-step, step, equals.size)) / 2
    ends = [loss.moved(tie, signs * np.append(spread, each)) for each in (step, -step)]
    swept = loss.changes(*map(loss.outputs_at, ends)) / (ends[0][index] - ends[1][index])
    together = loss.moved(tie, signs * step)
    of_all = loss.changes_at(together) / (together[index] - loss.x[index])
    follows = np.abs(swept - alone) > np.abs(of_all) / (100 * tie.size)
    return np.where(follows & np.isfinite(of_all), of_all, alone)
