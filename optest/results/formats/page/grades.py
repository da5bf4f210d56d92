"""A check's status, told apart as a reader of the page needs it. assets/parts.js explains each."""

from collections.abc import Iterable

from optest.records import Record
from optest.results.findings import PASSES_TODAY
from optest.results.lines import Tested

GRADES: tuple[str, ...] = ("new crash", "failed", "known crash", "crash, not gating", "known")
GRADES += ("not gating", "passed", "unchecked", "limitation", "off", "unsupported")  # worst first
CRASHES = ("new crash", "known crash", "crash, not gating")


def grade_of(record: Record) -> str:
    if record.status == "known":
        has_survived = record.problems or record.reason.endswith(PASSES_TODAY)
        return "known" if has_survived else "known crash"
    if record.status == "crashed":
        return "new crash" if record.gating else "crash, not gating"
    if record.status == "failed" and not record.gating:
        return "not gating"
    return "limitation" if record.limitation else record.status


def grade_outside_checks(tested: Tested) -> str:
    return "new crash" if tested.outcome == "crashed" else "failed"


def worst_first(records: Iterable[Record]) -> list[Record]:
    return sorted(records, key=lambda record: GRADES.index(grade_of(record)))
