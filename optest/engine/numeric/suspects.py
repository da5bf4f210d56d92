"""Narrow the suspects down to single components, and call those right or wrong."""

from dataclasses import replace

import numpy as np

from optest.dtypes import FLOAT32, Array, epsilon
from optest.engine.numeric import element
from optest.engine.numeric.element import Difference, Slopes
from optest.engine.numeric.search import Search

FAN_OUT = 4
NOISY_DEPTH = 3  # noise is not worth more than this many splits


def narrow(search: Search, indices: Array, depth: int) -> None:
    """Split the suspects until each part is vouched for, or is one component."""
    if indices.size <= FAN_OUT:
        examine_each(search, indices)
    elif not search.must_stop(indices):
        share = 0.25 if depth >= NOISY_DEPTH else search.claim.coarse_share
        for part in np.array_split(indices, FAN_OUT):
            if not search.must_stop(part):
                narrow(search, search.screen(part, search.plans, share).left, depth + 1)


def examine_each(search: Search, indices: Array, most: int | None = None) -> None:
    search.verdict.unjudged[indices[indices.size if most is None else most :]] = True
    for number, index in enumerate(indices[:most].tolist()):
        if search.must_stop(indices[number:]):
            return
        examine(search, index)


def examine(search: Search, index: int) -> None:
    """Measure one component's slope at ever smaller steps, and judge its gradient."""
    loss, claimed = search.loss, search.claim.gradient[index]
    rungs, fed = [], np.zeros(loss.y.size, bool)
    for rung in element.ladder(loss, index, fed):
        # Any small enough step agrees with zero, so zero must face the best estimate.
        if rung.slope and abs(rung.slope - claimed) <= search.claim.target(index):
            return
        rungs.append(rung)
    slopes = element.smooth_slope(rungs, search.claim.typical[index])
    if slopes and _admits(search, index, slopes):
        return
    if slopes and not fed.any():
        slopes = _slope_that_moves_nothing(search, index, rungs[0].step)
    elif slopes and not any(rung.is_float32_rounding for rung in rungs):
        slopes = _slope_between_jumps(search, index, rungs, slopes, fed)
    elif not slopes and search.method.judges_kinks:
        slopes = slopes_at_a_kink(search, index, fed)
        search.verdict.at_kinks[index] = True
    if slopes == Slopes(0.0, 0.0) and fed.any() and not np.isfinite(loss.y[fed]).any():
        slopes = None  # only a large step has moved them, and a NaN that stays one is not flat
    if slopes and not _admits(search, index, slopes) and search.ties.is_exact(np.array([index])):
        in_a_tie = slopes_at_a_kink(search, index, fed)
        slopes = in_a_tie if in_a_tie and _admits(search, index, in_a_tie) else slopes
    _give_the_verdict(search, index, slopes)


def examine_at_a_kink(search: Search, index: int) -> None:
    slopes = slopes_at_a_kink(search, index)
    if slopes and not _admits(search, index, slopes):  # the step may be lost in a large output
        slopes = slopes_at_a_kink(search, index, element.outputs_fed_by(search.loss, index))
    _give_the_verdict(search, index, slopes)


def _slope_between_jumps(
    search: Search, index: int, rungs: list[Difference], slopes: Slopes, fed: Array
) -> Slopes | None:
    """The slope of a step function: zero, unless its steps are only the rounding of float32."""
    loss, slope = search.loss, abs(slopes.low)
    flat = [r.step for r in rungs if not r.slope and slope * r.step > 16 * loss.rounding(fed)]
    if not flat:
        return slopes
    tread = 2 * epsilon(FLOAT32) * max(abs(loss.x[index]), loss.scale[index])
    if max(flat) > tread:
        return Slopes(0.0, 0.0)
    noisy = [replace(r, rounding=r.rounding + slope * tread / r.step) for r in rungs]
    return element.smooth_slope(noisy, search.claim.typical[index])


def _slope_that_moves_nothing(search: Search, index: int, step: float) -> Slopes | None:
    """A slope of zero, unless the outputs that it feeds are too large to show the claimed one."""
    loss, claimed = search.loss, abs(search.claim.gradient[index])
    if claimed * step > 16 * loss.rounding(loss.weights):
        return Slopes(0.0, 0.0)
    fed = element.outputs_fed_by(loss, index)
    may_feed_nan = np.isnan(loss.y).any() and not fed.any()
    if may_feed_nan or not np.isfinite(error := 4 * loss.rounding(fed) / step):
        return None
    return _if_sure_enough(search, index, Slopes(0.0, 0.0, error))


def slopes_at_a_kink(search: Search, index: int, fed: Array | None = None) -> Slopes | None:
    step = float(search.ties.step(np.array([index]))[0])
    slopes = element.slopes_at_a_kink(search.loss, index, step, search.ties.equals(index))
    if slopes and fed is not None:  # they may not have moved at so small a step
        hidden = element.CLOSER * search.loss.rounding(fed & np.isfinite(search.loss.y)) / step
        slopes = replace(slopes, error=slopes.error + hidden)
    return slopes and _if_sure_enough(search, index, slopes)


def _if_sure_enough(search: Search, index: int, slopes: Slopes) -> Slopes | None:
    size = max(abs(slopes.low), abs(slopes.high), search.claim.typical[index])
    return slopes if slopes.error <= size / 2 or not _admits(search, index, slopes) else None


def _admits(search: Search, index: int, slopes: Slopes) -> bool:
    """Whether the claimed gradient is among the slopes, with relaxed allowances if need be."""
    low, high = slopes.bounds(float(search.claim.target(index)))
    is_among = bool(low <= search.claim.gradient[index] <= high)
    return is_among or (search.relax() and _admits(search, index, slopes))


def _give_the_verdict(search: Search, index: int, slopes: Slopes | None) -> None:
    if slopes and _admits(search, index, slopes):
        return
    claimed = search.claim.gradient[index]
    if slopes is None:
        search.verdict.unjudged[index] = True
    elif not _may_be_the_limit(search, index, slopes.nearest(claimed)):
        search.verdict.wrong[index] = slopes


def _may_be_the_limit(search: Search, index: int, slope: float) -> bool:
    """Whether the slope is still on its way to the claim, as the stand-ins grow."""
    if search.far is None:
        return False
    step = search.loss.steps.others[0] * max(abs(search.far.x[index]), search.loss.scale[index])
    there = element.difference(search.far, index, step).slope
    search.verdict.unjudged[index] |= np.isnan(there)  # the operator may refuse that far point
    error = np.nan_to_num(abs(search.claim.gradient[index] - there), nan=0, posinf=0)
    return not 10 * abs(there - slope) <= (error or 0.01 * search.claim.typical[index])
