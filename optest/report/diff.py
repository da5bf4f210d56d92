"""What changed between two runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from optest.paths import in_table_order
from optest.records import WORST_FIRST, WRONG, Record
from optest.report.coverage import Coverage
from optest.report.results import Results
from optest.report.text import first_line, some

UNEXCUSED = ("failed", "crashed")
Key = tuple[str, ...]


@dataclass(frozen=True)
class Change:
    old: Record | None
    new: Record | None

    @property
    def sides(self) -> list[Record]:
        return [each for each in (self.new, self.old) if each]

    @property
    def record(self) -> Record:
        """The one with something to tell."""
        return next((each for each in self.sides if each.status != "passed"), self.sides[0])

    @property
    def statuses(self) -> tuple[str, str]:
        return (
            self.old.status if self.old else "absent",
            self.new.status if self.new else "absent",
        )

    @property
    def is_chance(self) -> bool:
        """A failure that is listed as coming and going, came or went."""
        return "known" in self.statuses and any(each.varies for each in self.sides)

    @property
    def is_blocked(self) -> bool:
        is_unrun = any(each.blocked for each in self.sides)
        return is_unrun and "passed" in self.statuses

    @property
    def is_regression(self) -> bool:
        old, new = self.statuses
        return new in WRONG if old == "passed" else new in UNEXCUSED and old not in UNEXCUSED

    @property
    def is_fix(self) -> bool:
        return self.statuses[0] in WRONG and self.statuses[1] == "passed"


def changes(old: Results, new: Results) -> list[Change]:
    """A test may make one check several times; the worst result speaks for them."""
    before, after = _worst(old.records), _worst(new.records)
    pairs = (Change(before.get(key), after.get(key)) for key in {**before, **after})
    return _not_by_chance([each for each in pairs if each.statuses[0] != each.statuses[1]])


def lost_passes(old: Results, new: Results) -> list[Change]:
    """Also where a test makes a check fewer times than it did."""
    lost = _passes(old) - _passes(new)
    before = {_key(each): each for each in old.records if each.status == "passed"}
    after = _worst(each for each in new.records if each.status != "passed" and _key(each) in lost)
    return _not_by_chance([Change(before[key], after.get(key)) for key in lost])


def describe_changes(found: Iterable[Change]) -> list[str]:
    """A line for each operator and kind of change."""
    groups = defaultdict(list)
    for change in found:
        groups[change.record.op, change.statuses].append(change.record)
    lines = []
    for (op, (old, new)), records in sorted(groups.items()):
        checks = ", ".join(dict.fromkeys(record.check for record in records))
        paths = ", ".join(in_table_order(record.path for record in records))
        tests = some(list(dict.fromkeys(record.test for record in records)), shown=1)
        reason = first_line(records[0].explanation) if records[0].status != "passed" else ""
        line = f"{op} {checks} on {paths}: {old} -> {new}, in {tests}"
        lines.append(f"{line}: {reason}" if reason else line)
    return lines


def describe_diff(old: Results, new: Results, found: Sequence[Change]) -> Iterator[str]:
    yield f"From {old.title} to {new.title}"
    lost = [each for each in found if each.statuses[0] == "passed" and not each.is_regression]
    gained = [each for each in found if each.statuses[1] == "passed" and not each.is_fix]
    for heading, group in (
        ("Regressions", [each for each in found if each.is_regression]),
        ("Fixes", [each for each in found if each.is_fix]),
        ("No longer compared", lost),
    ):
        yield f"\n{heading}: {_counted(group)}"
        yield from (f"  {line}" for line in describe_changes(group))
    yield f"\nNewly compared: {_counted(gained)}"
    yield "\nCoverage"
    yield from _coverage_changes(Coverage(old), Coverage(new))


def _not_by_chance(found: Sequence[Change]) -> list[Change]:
    """A failure that comes and goes takes with it the checks of its test that it blocks."""
    tests = {each.record.test for each in found if each.is_chance}
    return [
        each
        for each in found
        if not (each.is_chance or (each.is_blocked and each.record.test in tests))
    ]


def _counted(group: Sequence[Change]) -> str:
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


def _key(record: Record) -> Key:
    return record.test, record.op, record.check, record.path, record.dtype, record.variant


def _passes(results: Results) -> Counter[Key]:
    """Shards that overlap do not add up."""
    passes: Counter[Key] = Counter()
    for shard in results.shards:
        passes |= Counter(_key(each) for each in shard.records if each.status == "passed")
    return passes


def _worst(records: Iterable[Record]) -> dict[Key, Record]:
    worst: dict[Key, Record] = {}
    for record in records:
        seen = worst.setdefault(key := _key(record), record)
        if WORST_FIRST.index(record.status) < WORST_FIRST.index(seen.status):
            worst[key] = record
    return worst
