"""Judge a whole gradient, in a number of runs that does not grow with its size if it is right.

Probes vouch for the smooth components. What they leave is a kink, a tie or a suspect. Only a single
component, or a single tie, is ever called wrong.
"""

from functools import cache

import numpy as np

from optest.dtypes import Array, epsilon, precision
from optest.engine.numeric.element import Slopes
from optest.engine.numeric.kinks import find_kinks, judge_kinks, judge_steep
from optest.engine.numeric.loss import Loss, norm
from optest.engine.numeric.probes import Claim
from optest.engine.numeric.search import Method, Search, Verification
from optest.engine.numeric.suspects import examine, narrow
from optest.engine.tolerance import largest

MAX_EXHAUSTIVE_ELEMENTS = 100_000
STAND_IN = 200  # for an infinite input, as a multiple of the largest finite one


def verify(loss: Loss, claim: Claim, method: Method, only: Array | None = None) -> Verification:
    """Judge the claimed gradient: all of it, or the components in the mask `only`."""
    with np.errstate(all="ignore"):
        near, far = _with_stand_ins(loss)
        search = Search(near, claim, method, _judge, far)
        indices = np.arange(loss.x.size, dtype=np.int32 if loss.x.size < 2**31 else np.int64)
        if only is not None:
            indices = indices[search.ties.tied_with(indices[only], indices)]
        if _is_repeatable(near):
            _judge(search, indices)
        else:
            search.verdict.repeatable = False
    return search.verdict


def _judge(search: Search, indices: Array) -> None:
    is_point = np.isfinite(search.loss.x[indices])
    _judge_inputs_that_are_no_numbers(search, indices[~is_point])
    is_number = np.isfinite(search.claim.gradient[indices])
    judge_steep(search, indices[is_point & ~is_number])
    indices = indices if (is_point & is_number).all() else indices[is_point & is_number]
    del is_point, is_number
    first = search.screen(indices, search.first_plans)
    if (left := first.left).size:
        search.claim.allowed = cache(search.claim.allowed)  # even if huge: it is now read often
        is_rough, nearby = find_kinks(search, left)
        plans = search.plans if first.disagreement else search.plans[1:]
        smooth = search.screen(left[~is_rough], plans, search.claim.coarse_share)
        # A jump does not show in the gradient, as at the zeros of `sign`.
        is_exact = search.ties.is_exact(smooth.left) if smooth.left.size else smooth.left > 0
        may_jump = is_exact & (not smooth.disagreement)
        narrow(search, smooth.left[~may_jump], 0)
        judge_kinks(search, np.append(left[is_rough], smooth.left[may_jump]), nearby)
    if search.method.exhaustive:
        for index in indices[~search.verdict.at_kinks[indices]].tolist():
            examine(search, index)


def _judge_inputs_that_are_no_numbers(search: Search, indices: Array) -> None:
    search.verdict.unjudged[indices] = True
    if search.method.judges_kinks and np.isfinite(search.loss.y).all():  # the operator masks them
        spoilt = indices[np.isnan(search.claim.gradient[indices])]
        search.verdict.wrong |= dict.fromkeys(spoilt.tolist(), Slopes(0.0, 0.0))


def _is_repeatable(loss: Loss) -> bool:
    change = float(loss.changes_at(loss.x).sum())
    return not change or not abs(change) > 1e3 * epsilon(loss.dtype) * norm(loss.y * loss.weights)


def _with_stand_ins(loss: Loss) -> tuple[Loss, Loss | None]:
    """The loss with large numbers in the place of infinite inputs, and with even larger ones.

    A mask of `-inf` acts as a very low number does. The second loss shows whether its size matters.
    """
    infinite = np.isinf(loss.x)
    if not infinite.any() or np.isnan(loss.y).any():
        return loss, None
    limit = 3e2 if precision(loss.dtype) == "float16" else 1e30
    size = min(STAND_IN * max(largest(loss.x), 1.0), limit)
    points = (np.where(infinite, np.copysign(each, loss.x), loss.x) for each in (size, 100 * size))
    near, far = (loss.centred_at(x) for x in points)
    # `nan_to_num` treats an infinity as no large number, and then there is no limit to take.
    gaps = [np.abs(each.y - loss.y)[np.isfinite(loss.y)] for each in (near, far)]
    is_limit = np.all(gaps[1] <= gaps[0] / 2 + 16 * epsilon(loss.dtype) * largest(loss.y))
    return (near, far) if is_limit and np.isfinite([near.y, far.y]).all() else (loss, None)
