"""Which entries a run earns for the white list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from optest.defects.evidence import Evidence
from optest.defects.selectors import Selector, TextList
from optest.engine.paths import translating_paths
from optest.grouping import grouped
from optest.records import Record
from optest.results.text import first_line


@dataclass
class Promotion:
    entries: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)  # why, by operator


def promotion(evidence: Evidence, white: TextList) -> Promotion:
    """An operator is listed whole only if all its tests ran. Otherwise those that did are."""
    tried = _tried(evidence.records)
    unlisted = (each for each in tried if not white.has(each.test, (each.op, each.kernel)))
    found = Promotion()
    for op, records in sorted(grouped(unlisted, lambda record: record.op).items()):
        if failure := _failure(records):
            found.refused[op] = f"it fails in {failure.test}: {first_line(failure.reason)}"
        elif op in evidence.broken_ops:
            found.refused[op] = "one of its tests failed, and so may have left checks out"
        elif _is_earned(Selector(op), evidence) and evidence.covers_op(op):
            found.entries.append(op)
        else:
            found.entries += (e for e in _by_test(records, evidence) if e not in found.entries)
    return found


def _by_test(records: Sequence[Record], evidence: Evidence) -> Iterator[str]:
    for test in dict.fromkeys(record.test for record in records):
        for entry in filter(Selector.is_valid, ("::".join(test.split("::")[:2]), test)):
            selector = Selector.parse(entry)
            if evidence.covers_tests(selector) and _is_earned(selector, evidence):
                yield entry
                break


def _is_earned(selector: Selector, evidence: Evidence) -> bool:
    """The entry may apply to more than it was made for: `sum` is an operator and a kernel."""
    selected = evidence.records_of(selector)
    tried = _tried(selected)
    is_cut_short = any(record.op in evidence.broken_ops for record in selected)
    return bool(tried) and not is_cut_short and _failure(tried) is None


def _tried(records: Sequence[Record]) -> list[Record]:
    paths = translating_paths()
    return [r for r in records if r.path in paths and r.status not in ("off", "unsupported")]


def _failure(tried: Sequence[Record]) -> Record | None:
    """A known failure is no obstacle, unless nothing else was seen."""
    if wrong := [each for each in tried if each.is_failure and not each.finding]:
        return wrong[0]
    return None if any(each.status in ("passed", "unchecked") for each in tried) else tried[0]
