"""Judge kinks, where a gradient lies between the two slopes, and ties, whose gradients add up."""

import numpy as np

from optest.dtypes import Array, epsilon
from optest.engine.numeric.loss import random_signed
from optest.engine.numeric.probes import DIRECTIONS, Claim
from optest.engine.numeric.search import MAX_RUNS, Method, Search
from optest.engine.numeric.suspects import examine_at_a_kink, examine_each, narrow
from optest.engine.numeric.ties import STEP
from optest.engine.tolerance import largest

TRIES_BEFORE_BLAME = 8

Sides = list[tuple[Array, Array]]


def find_kinks(search: Search, indices: Array) -> tuple[Array, list[Array]]:
    """Which components are at a kink, and the kernel's gradients at two points nearby."""
    sizes = 2 * search.prober.absolute(search.loss.steps.usual)(indices)
    sides = _gradients_beside(search, indices, sizes * random_signed(search.method.rng, sizes.size))
    nearby = [gradient for _, gradient in sides]
    here = search.method.gradient_at(search.loss.x)  # the claim may be another path's
    return _differ(search, search.claim.gradient if here is None else here, nearby, indices), nearby


def judge_kinks(search: Search, indices: Array, nearby: list[Array]) -> None:
    """Judge components at a kink or near one: first as ties, and then each between its sides."""
    if not indices.size:
        return
    search.verdict.at_kinks[indices] = is_exact = search.ties.is_exact(indices)
    # Most of the others are only near a kink, and a smaller step stays clear of it.
    usual, prober = search.loss.steps.usual, search.prober
    plans = [search.ties.between_the_values, prober.relative(usual), prober.absolute(usual**1.5)]
    near = search.screen(indices[~is_exact], plans, search.claim.coarse_share)
    if near.disagreement:
        narrow(search, near.left, 0)
    indices = np.append(indices[is_exact], near.left[: 0 if near.disagreement else None])
    search.verdict.at_kinks[indices] = True
    if not indices.size or not search.method.judges_kinks:
        return
    if _judge_ties(search, indices, nearby):
        return
    sides = _gradients_beside(search, indices)
    ends = [gradient for _, gradient in sides] or [search.claim.gradient]
    bends = _differ(search, ends[0], ends[1:], indices)
    if not bends.any() or not _judge_ties(search, indices[~bends], nearby):
        bends[:] = True
    _judge_between(search, indices[bends], sides)


def judge_steep(search: Search, indices: Array) -> None:
    """Judge gradients that are NaN or infinite, first where the slope nearby suits them least."""
    if not indices.size:
        return
    signs, slopes = np.sign(search.claim.gradient[indices]), np.full(indices.size, np.nan)
    for _, gradient in _gradients_beside(search, indices):
        slopes = np.fmax(slopes, signs * gradient[indices])
    order = np.argsort(np.nan_to_num(slopes, nan=-np.inf))
    examine_each(search, indices[order], search.most_examined)
    if not search.verdict.unjudged[indices[order[: search.most_examined]]].any():
        search.verdict.unjudged[indices[slopes > 0]] = False
    search.verdict.at_kinks[indices] = True


def _judge_between(search: Search, indices: Array, sides: Sides) -> None:
    """A gradient at a kink is valid if it lies between verified ones on its two sides."""
    if not indices.size or search.is_beside_a_kink:
        search.verdict.unjudged[indices] = True
        return
    ends = [_verified_beside(search, indices, *side) for side in sides]
    low, high = np.full((2, indices.size), np.nan)
    for end in ends:
        low, high = np.fmin(low, end), np.fmax(high, end)
    claimed = search.claim.gradient[indices]
    curvature = 4 * STEP * search.loss.steps.usual * np.maximum(np.abs(low), np.abs(high))
    beyond = np.maximum(low - claimed, claimed - high) - curvature - search.claim.target(indices)
    outside = ~(beyond <= 0)
    examine_each(search, indices[outside][np.argsort(-beyond[outside])], search.most_examined)


def _verified_beside(search: Search, indices: Array, x: Array, gradient: Array) -> Array:
    """The gradient of those components at `x`, with NaN where differences do not confirm it."""
    loss, claim = search.loss.centred_at(x), search.claim
    if np.isnan(loss.y).sum() > np.isnan(search.loss.y).sum():  # outside the domain
        return np.full(indices.size, np.nan)
    loss.scale = np.abs(x - search.loss.x) / (STEP * loss.steps.usual)
    there = Claim(loss, gradient, claim.allowed, claim.rtol, loss.dtype)
    method = Method(search.method.rng, search.method.gradient_at)
    beside = Search(loss, there, method, search.judge_all)
    beside.is_beside_a_kink = True
    beside.last_run = min(search.last_run, loss.runs + MAX_RUNS // 5)
    search.judge_all(beside, indices)
    doubted = [*beside.verdict.wrong, *(i for tie in beside.verdict.wrong_ties for i in tie)]
    examine_each(search, np.array(doubted, int), search.most_examined)
    beside.verdict.unjudged[doubted] = True
    return np.where(beside.verdict.unjudged[indices], np.nan, gradient[indices])


def _gradients_beside(search: Search, indices: Array, move: Array | None = None) -> Sides:
    """The points on either side, each with the kernel's gradient there. By default, ties stay."""
    move = search.ties.move(indices, search.method.rng) if move is None else move
    points = (search.loss.moved(indices, sign * move) for sign in (1, -1))
    return [(x, found) for x in points if (found := search.method.gradient_at(x)) is not None]


def _differ(search: Search, first: Array, others: list[Array], indices: Array) -> Array:
    """At which components those gradients are very different, with all that tie with them."""
    here, changed = first[indices], np.full(indices.size, not others)
    share = min(10 * STEP * search.loss.steps.usual, 0.1)  # far more than curvature makes of it
    noise = search.claim.rtol * search.claim.typical[indices]
    for there in (each[indices] for each in others):
        size = np.maximum(np.abs(here), np.abs(there))
        changed |= ~(np.abs(there - here) <= share * size + noise)
    return search.ties.tied_with(indices[changed], indices) if changed.any() else changed


def _judge_ties(search: Search, indices: Array, nearby: list[Array]) -> bool:
    """Check that the gradients of each tie add up. False if moving it as one is not smooth."""
    axes = search.ties.free_axes(indices, search.prober) if indices.size else None
    if axes is None:
        return not indices.size
    add_up = _add_up(search, indices, axes)
    if add_up is False and axes:  # a median's axis looks free if its moves keep the middle one
        axes = search.ties.free_axes(indices, search.prober, TRIES_BEFORE_BLAME) or []
        add_up = _add_up(search, indices, axes)
    if add_up is None or (not add_up and search.has_stand_ins(indices)):
        narrow(search, indices, 0)  # noise hides the sum, or it is a tie of stand-ins
    elif add_up:
        _examine_the_least_likely(search, indices, nearby)
    else:
        _blame_one_tie(search, indices, axes)
    return True


def _blame_one_tie(search: Search, indices: Array, axes: list[int]) -> None:
    while (numbers := np.unique(search.ties.tie_of[indices])).size > 1:
        is_low = search.ties.tie_of[indices] < numbers[numbers.size // 2]
        is_to_blame = _add_up(search, indices[is_low], axes) is False
        indices = indices[is_low if is_to_blame else ~is_low]
    if indices.size > 1 and _add_up(search, indices, axes) is False:
        search.verdict.wrong_ties.append(indices)
    examine_each(search, indices[: search.most_in_ties])


def _examine_the_least_likely(search: Search, indices: Array, nearby: list[Array]) -> None:
    """Examine the gradients furthest from those nearby. A right sum may be shared out wrongly."""
    claimed = search.claim.gradient[indices]
    seen = np.array([np.zeros(indices.size), *(gradient[indices] for gradient in nearby)])
    beyond = np.fmax(seen.min(0) - claimed, claimed - seen.max(0))
    for index in indices[np.argsort(-beyond)[: search.most_in_ties]].tolist():
        examine_at_a_kink(search, index)


def _add_up(search: Search, indices: Array, axes: list[int]) -> bool | None:
    """Whether the gradients of the ties add up. None if the differences are too noisy to tell."""
    for _ in range(DIRECTIONS):
        move = search.ties.move(indices, search.method.rng, axes)
        probe = search.prober.probe(indices, move.copy)
        if probe.residual <= np.min(search.claim.target(indices) * np.abs(move)):
            continue
        if np.isnan(probe.residual):  # the operator has refused the move
            return None
        unseen = 8 * epsilon(search.loss.dtype) * largest(search.loss.y * search.loss.weights)
        if probe.residual > unseen and not probe.explains(probe.residual):
            return False
        if probe.residual > np.median(search.claim.typical[indices] * np.abs(move)) / 2:
            return None
    return True
