"""The rules that a run's checks must meet, and where they do not."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from optest.defects.combinations import PROGRAM
from optest.grouping import grouped
from optest.inventory import Operator, counted_under
from optest.records import DOUBLE, Record
from optest.results.results import Results

MIN_ELEMENTS = 100
INEXACT = {"bfloat16", "float16", "float32", "complex64", *DOUBLE}
BROKEN = {
    "float64_grad": "is differentiable, and has no float64 gradient check",
    "small_input": f"has no float64 gradient check on at least {MIN_ELEMENTS} elements",
}


class Need(NamedTuple):
    rule: str  # it is broken unless it is waived
    record: Record  # to show for it


def exemptions(records: Sequence[Record]) -> list[Need]:
    """The rules that a check's own arguments stepped around."""
    first = {(rule, r.op, r.test, r.check): r for r in records for rule in r.exemptions}
    return [Need(rule, record) for (rule, *_), record in first.items()]


def gradient_gaps(results: Results, as_written: bool = False) -> Iterator[tuple[str, list[Record]]]:
    """For each operator whose gradient is checked too weakly: the rule, and a record per test.

    `as_written` also counts the checks that a known failure of the output has turned off.
    """
    inventory = results.inventory
    names = counted_under(inventory)
    here = (record for record in results.records if record.place == results.run.place)
    plain = (record for record in here if record.check in ("output", "grad"))
    plain = (record for record in plain if record.op != PROGRAM)
    by_operator = grouped(plain, lambda record: names.get(record.kernel, record.op))
    for name, records in by_operator.items():
        if rule := _broken_rule(inventory.get(name), records, as_written):
            yield rule, list({each.test: each.replace(check="grad") for each in records}.values())


def _broken_rule(operator: Operator | None, records: Sequence[Record], as_written: bool) -> str:
    """The rule about gradients that an operator's checks break, if there is one."""
    asked = [record for record in records if record.check == "grad"]
    # A failure is the gate's business already, and a listed one shows that the check exists.
    made = [each for each in asked if each.status in ("passed", "failed") or each.fails_as_listed]
    made += (each for each in asked if as_written and each.blocked)
    if not made and not _needs_gradient(operator, records, asked):
        return ""
    dtypes = (operator and (operator.gradient_dtypes or operator.dtypes)) or DOUBLE
    tried = {record.status for record in records if record.dtype in DOUBLE} - {"off"}
    # Without float64, the widest kernel has to do.
    if tried != {"unsupported"} and not DOUBLE.isdisjoint(dtypes):
        made = [record for record in made if record.dtype in DOUBLE]
    if not made:
        return "float64_grad"
    return "small_input" if max(record.elements for record in made) < MIN_ELEMENTS else ""


def _needs_gradient(
    operator: Operator | None, records: Sequence[Record], asked: Sequence[Record]
) -> bool:
    if not any(record.status == "passed" for record in records):
        return False  # this Paddle cannot run it
    dtypes = {record.dtype for record in records if record.status == "passed"}
    widest = (DOUBLE & {*dtypes, *(operator.dtypes if operator else ())}) or INEXACT
    if any(record.status == "unsupported" and record.dtype in widest for record in asked):
        return False  # it was tried
    if operator is None:
        return bool(asked)
    return bool(operator.gradient) and not INEXACT.isdisjoint(operator.dtypes or DOUBLE)
