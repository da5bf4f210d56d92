"""What changed between two runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from optest.records import FAILURES, WORST_FIRST, WRONG, Problem, Record, place_kind
from optest.results.results import Results
from optest.results.sameness import is_gross, is_mostly_zero_or_not_finite, new_problems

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
        return "known" in self.statuses and any(
            each.varies and each.status == "passed" for each in self.sides
        )

    @property
    def is_blocked(self) -> bool:
        is_unrun = any(each.blocked for each in self.sides)
        return is_unrun and "passed" in self.statuses

    @property
    def is_regression(self) -> bool:
        old, new = self.statuses
        return new in WRONG if old == "passed" else new in FAILURES and old not in FAILURES

    @property
    def is_fix(self) -> bool:
        return self.statuses[0] in WRONG and self.statuses[1] == "passed"


@dataclass(frozen=True)
class ChangedFailure:
    """A check that was allowed to fail, or did, and now fails in another way."""

    record: Record  # of the new run
    was: str
    now: str
    is_worse: bool  # or else the new failure is a part of the old one, or clearly smaller


def changes(old: Results, new: Results) -> list[Change]:
    """A test may make one check several times; the worst result speaks for them."""
    if are_of_two_places(old, new):
        return _not_by_chance(_changes_between_places(old, new))
    before, after = _worst(old.records), _worst(new.records)
    pairs = (Change(before.get(key), after.get(key)) for key in {**before, **after})
    return _not_by_chance([each for each in pairs if each.statuses[0] != each.statuses[1]])


def is_by_processor(change: Change, old: Results, new: Results) -> bool:
    """Whether one side is listed for a kind of processor that the other run did not have."""
    if not (change.old and change.new) or change.statuses[1] in FAILURES:
        return False
    named = {*change.old.abilities, *change.new.abilities}
    then, now = old.shard_of(change.old).run.cpu, new.shard_of(change.new).run.cpu
    return then is not None and now is not None and not named.isdisjoint({*then} ^ {*now})


def are_of_two_places(old: Results, new: Results) -> bool:
    return place_kind(old.run.place) != place_kind(new.run.place)


def _changes_between_places(old: Results, new: Results) -> list[Change]:
    """Only what both have compared, and only where one of them is right.

    A place that lacks a dtype runs the test in another, so the dtype tells no checks apart.
    """

    def compared(results: Results) -> dict[Key, Record]:
        records = (each for each in results.records if each.status in ("passed", *WRONG))
        return _worst(each.replace(dtype="") for each in records)

    before, after = compared(old), compared(new)
    pairs = (Change(before[key], after[key]) for key in after if key in before)
    return [each for each in pairs if each.statuses.count("passed") == 1]


def changed_failures(old: Results, new: Results) -> list[ChangedFailure]:
    """The kernels of two places are expected to fail in two ways."""
    if are_of_two_places(old, new):
        return []
    before, after = (
        failures_by_check(r for r in each.records if not r.has_only_text) for each in (old, new)
    )
    same_data = have_the_same_data(old, new)
    found = [
        changed
        for key, record in after.items()
        if key in before and not (change := Change(before[key], record)).is_regression
        if not is_by_processor(change, old, new)
        if (changed := how_it_changed(before[key], record, same_data))
    ]
    return found + _beyond_chance(old, {key: after[key] for key in after if key not in before})


def have_the_same_data(old: Results, new: Results) -> bool:
    """Which elements of a gradient are searched depends on the paths and the options too."""
    runs = [shard.run for each in (old, new) for shard in each.shards]
    ways = {(r.seed, r.place, frozenset(r.paths), r.exhaustive) for r in runs}
    return len(ways) == 1


def how_it_changed(old: Record, new: Record, same_data: bool) -> ChangedFailure | None:
    """A failure with no problems is a crash, and nothing is worse than that."""
    if bool(old.problems) != bool(new.problems):
        was, now = (str(each.problems[0]) if each.problems else "a crash" for each in (old, new))
        return ChangedFailure(new, was, now, is_worse=bool(old.problems))
    if worse := new_problems(old, new, same_data):
        return ChangedFailure(new, str(_nearest(worse[0], old)), str(worse[0]), is_worse=True)
    if gone := new_problems(new, old, same_data):
        return ChangedFailure(new, str(gone[0]), str(_nearest(gone[0], new)), is_worse=False)
    return None


def failures_by_check(records: Iterable[Record]) -> dict[Key, Record]:
    """Where a test makes one check several times, the worst record gets the problems of all."""
    wrong = [each for each in records if each.status in WRONG or each.limitation]
    problems: dict[Key, list[Problem]] = defaultdict(list)
    for record in wrong:
        problems[record.check_id] += record.problems
    return {
        key: record.replace(problems=tuple(dict.fromkeys(problems[key])))
        for key, record in _worst(wrong).items()
    }


def lost_passes(old: Results, new: Results) -> list[Change]:
    """Also where a test makes a check fewer times than it did."""
    lost = _passes(old) - _passes(new)
    before = {each.check_id: each for each in old.records if each.status == "passed"}
    after = _worst(
        each for each in new.records if each.status != "passed" and each.check_id in lost
    )
    return _not_by_chance([Change(before[key], after.get(key)) for key in lost])


def _not_by_chance(found: Sequence[Change]) -> list[Change]:
    """A failure that comes and goes takes with it the checks of its test that it blocks."""
    tests = {each.record.test for each in found if each.is_chance}
    return [
        each
        for each in found
        if not (each.is_chance or (each.is_blocked and each.record.test in tests))
    ]


def _beyond_chance(old: Results, failures: dict[Key, Record]) -> list[ChangedFailure]:
    """A failure that comes and goes may come. But a tensor of zeros or NaN is another failure,
    unless the old run shows that this check of the operator returns garbage."""
    varying = [record for record in old.records if record.varies]
    passed = {record.check_id for record in varying if record.status == "passed"}
    garbage = {(r.op, r.check) for r in varying if any(is_gross(p.mismatch) for p in r.problems)}
    return [
        ChangedFailure(record, "passed, and listed as failing in some runs", str(problem), True)
        for key, record in failures.items()
        if key in passed and record.status == "known" and (record.op, record.check) not in garbage
        for problem in [*filter(is_mostly_zero_or_not_finite, record.problems)][:1]
    ]


def _nearest(problem: Problem, other: Record) -> Problem:
    return max(other.problems, key=lambda each: each.tensor == problem.tensor)


def _passes(results: Results) -> Counter[Key]:
    """Shards that overlap do not add up."""
    passes: Counter[Key] = Counter()
    for shard in results.shards:
        passes |= Counter(each.check_id for each in shard.records if each.status == "passed")
    return passes


def _worst(records: Iterable[Record]) -> dict[Key, Record]:
    worst: dict[Key, Record] = {}
    for record in records:
        seen = worst.setdefault(key := record.check_id, record)
        if WORST_FIRST.index(record.status) < WORST_FIRST.index(seen.status):
            worst[key] = record
    return worst
