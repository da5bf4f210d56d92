"""Among many thousands of random inputs, rounding alone takes a few beyond their allowance.

A fault of a kernel comes again with other values, and such an accident does not.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from optest.defects.known import rules_for, unexcused
from optest.dtypes import FLOAT32, FLOAT64, epsilon
from optest.engine.plan import Plan
from optest.engine.tolerance import ROUNDINGS
from optest.records import DOUBLE, Problem, Record

NEAR = 10  # allowances
NEGLIGIBLE = ROUNDINGS * epsilon(FLOAT32)  # as of `exp(x) - 1`, however small its result is
NEGLIGIBLE_SLOPE = epsilon(FLOAT32) ** 0.5  # below float64, where a gradient's large terms cancel
REST_IN_FLOAT64 = 2 * epsilon(FLOAT32)  # even such a kernel has float32 attributes
OTHER_DRAWS = range(1, 4)


def judged_again(
    records: Iterable[Record], redrawn: Callable[[int], Iterable[Record]], plan: Plan
) -> Iterator[Record]:
    """A near miss stays a failure only if that check fails with all the other values too."""
    near = []
    for record in records:
        if record.status == "failed" and is_a_near_miss(_without_the_listed(record, plan)):
            near.append(record)
        else:
            yield record
    lasting = {each.where for each in near if not _is_a_residue(_without_the_listed(each, plan))}
    for draw in OTHER_DRAWS:
        lasting = lasting and lasting & {each.where for each in redrawn(draw) if each.is_failure}
    yield from (each if each.where in lasting else _in_doubt(each) for each in near)


def _without_the_listed(record: Record, plan: Plan) -> Record:
    """A listed problem, such as a wrong dtype, does not make the rounding beside it a fault."""
    rules = rules_for(record, plan.rules_about(record))
    return record.replace(problems=tuple(unexcused(record, rules)) or record.problems)


def _is_a_residue(record: Record) -> bool:
    """Where the right value is as good as zero, other values would leave the same small error."""
    wrong = [each.mismatch for each in record.problems if each.mismatch]
    if not record.check.startswith("grad"):  # a processor may flush subnormal results
        tiny = np.finfo(FLOAT64 if record.dtype in DOUBLE else FLOAT32).smallest_normal
        return all(0 < each.error < tiny for each in wrong)
    rest = REST_IN_FLOAT64 if record.dtype in DOUBLE else NEGLIGIBLE_SLOPE  # of terms that cancel
    return all(
        abs(complex(each.expected)) <= float(each.allowed) and 0 < each.error <= rest
        for each in wrong
    )


def _in_doubt(record: Record) -> Record:
    how = "where zero is about right" if _is_a_residue(record) else "and not with other values"
    why = f"it misses by little, {how}: {record.reason}"
    fields = {"problems": (), "paths_agree": False}
    return record.replace(status="unchecked", reason=why, near_miss=True, **fields)


def is_a_near_miss(record: Record) -> bool:
    return record.status == "failed" and all(_is_near(record, each) for each in record.problems)


def _is_near(record: Record, problem: Problem) -> bool:
    wrong = problem.mismatch
    if wrong is None or wrong.not_finite or problem.kind != "values":
        return False
    is_a_rough_slope = record.check.startswith("grad") and record.dtype not in DOUBLE
    negligible = NEGLIGIBLE_SLOPE if is_a_rough_slope else NEGLIGIBLE
    if {*wrong.got_classes, *wrong.expected_classes} == {"zero"}:
        return True  # two paths that are compared bit for bit differ in its sign
    allowed = float(wrong.allowed)  # 0 for integers and truth values
    if allowed and abs(complex(wrong.got) - complex(wrong.expected)) <= NEAR * allowed:
        return wrong.error > 0
    return 0 < wrong.error <= negligible
