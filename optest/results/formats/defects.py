"""All that is wrong in a run, new or known, as a list by cause with the worst first."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from optest.defects import Lists
from optest.defects.known import REACHES, Defect
from optest.grouping import grouped
from optest.records import Record
from optest.results.causes import by_cause
from optest.results.results import Results
from optest.results.text import first_line

GRADES: tuple[str, ...] = ("crashed", "failed", "known crash", "known", "not gating")  # worst first
GRADES += ("passed", "unchecked", "limitation", "off", "unsupported")


@dataclass(frozen=True)
class Finding:
    """The failures of one defect, or of one likely cause."""

    name: str
    records: list[Record]
    entry: Defect | None = None

    @cached_property
    def tests(self) -> list[list[Record]]:
        """The records of each test. The worst test and the worst record come first."""
        return list(grouped(worst_first(self.records), lambda r: (r.test, r.op)).values())

    @property
    def grade(self) -> str:
        return grade_of(self.tests[0][0])


def grade_of(record: Record) -> str:
    """The status, told apart as a reader needs it."""
    if record.status == "known":
        return "known" if record.problems else "known crash"
    if record.is_failure and not record.gating:
        return "not gating"
    return "limitation" if record.limitation else record.status


def worst_first(records: Iterable[Record]) -> list[Record]:
    return sorted(records, key=lambda record: GRADES.index(grade_of(record)))


def defects(results: Results, lists: Lists) -> list[Finding]:
    wrong = dict.fromkeys(r for r in results.records if r.is_failure or r.fails_as_listed)
    listed: dict[Record, Defect | None] = {}
    for record in (each for each in wrong if each.fails_as_listed):
        explaining = lists.rules_explaining(record, results.shard_of(record).run.platform)
        listed[record] = explaining[0].defect if explaining else None

    def name_of(record: Record) -> tuple[str, bool]:
        name = defect.name if (defect := listed[record]) else ""
        return name or first_line(record.reason) or record.op, record.limitation

    found: list[Finding] = []
    for gating in (True, False):
        new = [each for each in wrong if each.gating == gating and not each.fails_as_listed]
        found += (Finding(cause.name, cause.records) for cause in by_cause(new, results.records))
    for (name, _), records in grouped(listed, name_of).items():
        found.append(Finding(name, records, listed[records[0]]))
    return sorted(found, key=_how_bad)


def _how_bad(defect: Finding) -> tuple[int, int, int, str]:
    reach = REACHES.index(defect.entry.reach) if defect.entry and defect.entry.reach else 0
    return GRADES.index(defect.grade), reach, -len(defect.tests), defect.name
