"""Whether a check fails as it did in an earlier run, which may have had another seed.

It does if the narrowest symptom of the earlier failure fits the later one. On the same
data, grossly wrong values must also be the same wrong values, which no symptom can demand.
"""

import cmath
from typing import Any

import msgspec

from optest.defects.details import without_numbers
from optest.defects.symptom import COARSE_ERROR, Symptom
from optest.records import Mismatch, Problem, Record

FEW_ELEMENTS = 3  # so many wrong elements can all be zero by chance, or all be near the right value
NEAR = 1e-3  # but chance seldom brings them nearer than this
MORE_BY_CHANCE = 10  # wrong elements
ROUNDING = 1.05  # the most that another build makes of a gross error, or of their count
_SIZE_AND_CLASS = ("got", "max_error", "max_share")  # `expected` depends on the data alone


def new_problems(old: Record, new: Record, same_data: bool) -> list[Problem]:
    """The problems of `new` that are like none of `old`, or are clearly larger."""
    may_be_garbage = old.varies or new.varies

    def is_like(later: Problem, earlier: Problem) -> bool:
        if same_data and not may_be_garbage and _has_other_values(later, earlier):
            return False
        return _is_within(later, earlier, old, may_be_garbage)

    return [p for p in new.problems if not any(is_like(p, earlier) for earlier in old.problems)]


def is_gross(wrong: Mismatch | None) -> bool:
    """Whether it is far more than a loss of precision, as uninitialised memory always is."""
    return bool(wrong and (wrong.not_finite or wrong.relative_error > COARSE_ERROR))


def is_mostly_zero_or_not_finite(problem: Problem) -> bool:
    """Whether most of a tensor is zero, NaN or infinite, where it should have other numbers."""
    if (wrong := problem.mismatch) is None:
        return False
    is_most = wrong.at_least or 2 * wrong.count > wrong.size
    return is_most and "number" in wrong.expected_classes and "number" not in wrong.got_classes


def _has_other_values(later: Problem, earlier: Problem) -> bool:
    """Whether more elements are wrong, the error is larger, or as many have other values."""
    now, was = later.mismatch, earlier.mismatch
    if not (now and was and is_gross(now)):
        return False
    if now.count > ROUNDING * was.count or now.error > ROUNDING * was.error:
        return True
    has_moved = now.index == was.index and _are_far_apart(now.got, was.got)
    return now.count == was.count and (has_moved or was.error > ROUNDING * now.error)


def _are_far_apart(one: str, other: str) -> bool:
    try:
        return one != other and not cmath.isclose(*map(complex, (one, other)), rel_tol=ROUNDING - 1)
    except ValueError:  # they are "True" and "False"
        return True


def _is_within(later: Problem, earlier: Problem, old: Record, may_be_garbage: bool) -> bool:
    if later.subject != earlier.subject:
        return False
    if not (later.mismatch and earlier.mismatch):
        # The numbers in a message or a wrong shape may come from the data.
        return without_numbers(later.detail) == without_numbers(earlier.detail)
    if may_be_garbage and is_gross(earlier.mismatch):
        return True
    # Each problem is described alone, so that one tensor's large error covers for no other.
    described = Symptom.narrowest([old.replace(problems=(earlier,))]).keys
    keys = {key: value for key, value in described.items() if key in _SIZE_AND_CLASS}
    keys |= _room_for_chance(earlier.mismatch, later.mismatch)
    symptom = msgspec.convert({"kind": "values", **keys}, Symptom)
    return symptom.fits(Problem("values", mismatch=later.mismatch))


def _room_for_chance(earlier: Mismatch, later: Mismatch) -> dict[str, Any]:
    """Widen a symptom that is made from one check, for what other data can do."""
    keys: dict[str, Any] = {}
    got = earlier.got_classes
    are_few = max(earlier.count, later.count) <= FEW_ELEMENTS and later.count < later.size
    if "number" in got or ("zero" in got and are_few):
        # There may be zeros among the wrong numbers. They do not all become zeros.
        keys |= {"got": (*got, "zero", "number"), "got_some": () if are_few else "number"}
    if earlier.count <= FEW_ELEMENTS and earlier.relative_error > NEAR:
        keys["max_error"] = None
    if later.count <= earlier.count + MORE_BY_CHANCE and not later.at_least:
        keys["max_share"] = None
    return keys
