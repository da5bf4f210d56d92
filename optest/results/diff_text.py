"""The changes between two runs, worded for people."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from optest.engine.paths import in_table_order
from optest.grouping import grouped
from optest.records import Record
from optest.results.attribution import split_by_origin
from optest.results.coverage import Coverage
from optest.results.diff import Change, ChangedFailure, are_of_two_places, changed_failures, changes
from optest.results.results import Results
from optest.results.text import first_line, some


@dataclass(frozen=True)
class Section:
    """One kind of change, such as the regressions."""

    heading: str
    extent: str
    lines: dict[str, list[Record]]  # each with the checks that it is about
    is_bad: bool = False


def describe_changes(found: Iterable[Change]) -> dict[str, list[Record]]:
    """A line for each operator and kind of change."""
    groups = grouped(found, lambda change: (change.record.op_label, change.statuses))
    lines = {}
    for (_, (old, new)), group in sorted(groups.items()):
        records = [change.record for change in group]
        reason = first_line(records[0].explanation) if records[0].status != "passed" else ""
        names = list(dict.fromkeys(name for each in records for name in each.defects))
        line = f"{_which(records)}: {old} -> {new}, in {_tests(records)}"
        line += f" ({some(names)})" * bool(names)
        lines[f"{line}: {reason}" if reason else line] = records
    return lines


def describe_changed_failures(found: Iterable[ChangedFailure]) -> dict[str, list[Record]]:
    """Three lines for each operator, with its first check as the example."""
    texts = {}
    for _, group in sorted(grouped(found, lambda changed: changed.record.op_label).items()):
        records = [each.record for each in group]
        change = f"\n    was: {first_line(group[0].was)}\n    now: {first_line(group[0].now)}"
        texts[f"{_which(records)}, in {_tests(records)}{change}"] = records
    return texts


def sections(old: Results, new: Results) -> list[Section]:
    found, not_paddles = split_by_origin(changes(old, new), old, new)
    changed = changed_failures(old, new)

    def of_changes(heading: str, group: list[Change], is_bad: bool = False) -> Section:
        return Section(heading, _counted(group), describe_changes(group), is_bad and bool(group))

    parts = [
        of_changes("Regressions", [each for each in found if each.is_regression], is_bad=True),
        of_changes("Fixes", [each for each in found if each.is_fix]),
        *(of_changes(origin, group) for origin, group in not_paddles.items()),
    ]
    if are_of_two_places(old, new):
        return parts
    lost = [each for each in found if each.statuses[0] == "passed" and not each.is_regression]
    parts.append(of_changes("No longer compared", lost))
    for heading, is_worse in (("Failures that changed", True), ("Failures that shrank", False)):
        if group := [each for each in changed if each.is_worse == is_worse]:
            lines = describe_changed_failures(group)
            parts.append(Section(heading, _counted(group), lines, is_worse))
    gained = [each for each in found if each.statuses[1] == "passed" and not each.is_fix]
    return [*parts, Section("Newly compared", _counted(gained), {})]


def describe_diff(old: Results, new: Results, parts: Sequence[Section]) -> Iterator[str]:
    yield f"From {old.title} to {new.title}"
    for part in parts:
        yield f"\n{part.heading}: {part.extent}"
        yield from (f"  {line}" for line in part.lines)
    if are_of_two_places(old, new):
        yield "\nThese are two places, so only the checks that both have made were compared."
    else:
        yield "\nCoverage"
        yield from _coverage_changes(Coverage(old), Coverage(new))


def _which(records: Sequence[Record]) -> str:
    checks = ", ".join(dict.fromkeys(record.check for record in records))
    return f"{records[0].op_label} {checks} on {', '.join(in_table_order(r.path for r in records))}"


def _tests(records: Sequence[Record]) -> str:
    return some(list(dict.fromkeys(record.test for record in records)), shown=1)


def _counted(group: Sequence[Change | ChangedFailure]) -> str:
    ops = {change.record.op for change in group}
    return f"{len(group):,} checks of {len(ops):,} operators" if group else "none"


def _coverage_changes(old: Coverage, new: Coverage) -> Iterator[str]:
    for label, before, after in (
        ("operators", {row.name for row in old.counted}, {row.name for row in new.counted}),
        ("forward", old.covered("output"), new.covered("output")),
        ("backward", old.covered("grad"), new.covered("grad")),
    ):
        yield f"  {label}: {len(before)} -> {len(after)}"
        for word, names in (("gained", after - before), ("lost", before - after)):
            if names:
                yield f"    {word}: {', '.join(sorted(names))}"
