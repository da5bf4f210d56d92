"""The slope along one component, measured well enough to call a gradient wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from optest.dtypes import epsilon
from optest.numeric.loss import Loss

MAX_RUNGS = 24
TRUSTED_ERROR = 0.01  # an estimate less certain than this share of the gradient's size is no use


@dataclass(frozen=True)
class Difference:
    step: float
    slope: float  # central
    bend: float  # the right slope minus the left: it shrinks with the step, except at a kink
    rounding: float


@dataclass(frozen=True)
class Estimate:
    slope: float
    error: float


def difference(loss: Loss, index: int, step: float) -> Difference:
    where = np.array([index])
    (up,), above = loss.move(where, step)
    (down,), below = loss.move(where, -step)
    if up == 0 or down == 0:
        return Difference(step, np.nan, np.nan, np.nan)
    moved = above != below
    rounding = epsilon(loss.dtype) * np.nansum(np.abs(loss.weights[moved] * loss.y[moved]))
    return Difference(
        step=up - down,
        slope=loss.change(above, below) / (up - down),
        bend=loss.change(above, loss.y) / up - loss.change(below, loss.y) / down,
        rounding=rounding / (up - down),
    )


def ladder(loss: Loss, index: int) -> Iterator[Difference]:
    """Differences at ever smaller steps, down to well below the element's own size."""
    largest, smallest, ratio = loss.steps.ladder
    size = abs(loss.x[index]) or loss.scale
    step = largest * max(size, loss.scale, 1.0)
    for _ in range(MAX_RUNGS):
        if step < smallest * min(size, loss.scale):
            return
        yield difference(loss, index, step)
        step /= ratio


def best_estimate(rungs: list[Difference], gradient_size: float) -> Estimate | None:
    """The slope where three rungs in a row agree best. None at a kink, a tie or a jump."""
    best: Estimate | None = None
    disagreements = [_disagreement(*pair) for pair in pairwise(rungs)]
    for middle, pair in zip(rungs[1:], pairwise(disagreements), strict=False):
        error = float(np.max(pair))  # NaN if a step left the domain
        if best is not None and not error < best.error:
            break  # rounding has taken over; far enough down, everything agrees on zero
        if error <= TRUSTED_ERROR * max(abs(middle.slope), gradient_size):
            best = Estimate(middle.slope, error)
    return best


def _disagreement(larger: Difference, smaller: Difference) -> float:
    kink = abs(smaller.bend - larger.bend * smaller.step / larger.step)
    return abs(larger.slope - smaller.slope) + kink + larger.rounding
