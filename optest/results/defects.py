"""All that is wrong in a run, new or known, as a list by cause with the worst first."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from optest.defects import Lists
from optest.defects.known import REACHES, KnownFailure
from optest.grouping import grouped
from optest.records import Record
from optest.results.causes import by_cause
from optest.results.results import Results, Shard
from optest.results.text import first_line

GRADES: tuple[str, ...] = ("crashed", "failed", "known crash", "known", "not gating")  # worst first
GRADES += ("passed", "unchecked", "limitation", "off", "unsupported")


@dataclass(frozen=True)
class Occurrence:
    """A cause in one test."""

    records: list[Record]  # the worst is the first
    grade: str
    shard: Shard


@dataclass(frozen=True)
class Defect:
    name: str
    occurrences: list[Occurrence]  # the worst is the first
    entry: KnownFailure | None = None

    @property
    def grade(self) -> str:
        return self.occurrences[0].grade


def grade_of(record: Record) -> str:
    """The status, told apart as a reader needs it."""
    if record.status == "known":
        return "known" if record.problems else "known crash"
    if record.is_failure and not record.gating:
        return "not gating"
    return "limitation" if record.limitation else record.status


def defects(results: Results, lists: Lists) -> list[Defect]:
    found = [Defect(name, _by_test(rs, results), e) for name, rs, e in _groups(results, lists)]
    return sorted(found, key=_how_bad)


def _groups(
    results: Results, lists: Lists
) -> Iterator[tuple[str, list[Record], KnownFailure | None]]:
    wrong = dict.fromkeys(r for r in results.records if r.is_failure or r.fails_as_listed)
    for gating in (True, False):
        new = [each for each in wrong if each.gating == gating and not each.fails_as_listed]
        causes = by_cause(new, results.records) if new else []
        yield from ((cause.name, cause.records, None) for cause in causes)
    known: dict[tuple[str, bool], list[tuple[Record, KnownFailure | None]]] = defaultdict(list)
    for record in (each for each in wrong if each.fails_as_listed):
        entries = lists.entries_selecting(record, results.shard_of(record).run.platform)
        entry = next((each for each in entries if each.explains(record)), None)
        name = (entry and entry.cause) or first_line(record.reason) or record.op
        known[name, record.limitation].append((record, entry))
    for (name, _), pairs in known.items():
        yield name, [record for record, _ in pairs], pairs[0][1]


def _by_test(records: list[Record], results: Results) -> list[Occurrence]:
    worst_first = sorted(records, key=lambda each: GRADES.index(grade_of(each)))
    by_test = grouped(worst_first, lambda record: (record.test, record.op))
    return [Occurrence(rs, grade_of(rs[0]), results.shard_of(rs[0])) for rs in by_test.values()]


def _how_bad(defect: Defect) -> tuple[int, int, int, str]:
    reach = REACHES.index(defect.entry.reach) if defect.entry and defect.entry.reach else 0
    return GRADES.index(defect.grade), reach, -len(defect.occurrences), defect.name
