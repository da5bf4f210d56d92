"""What changed between two runs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from optest.records import COMPARED, FAILURES, WORST_FIRST, WRONG, Problem, Record, place_kind
from optest.results.results import Results
from optest.results.sameness import is_gross, is_mostly_zero_or_not_finite, new_problems

Key = tuple[str, ...]


@dataclass(frozen=True)
class Change:
    """A check that has another status than before, or that only one of the runs has."""

    old: Record | None
    new: Record | None
    meets_a_new_defect: bool = False  # a listed one, which the old build does not have

    @property
    def sides(self) -> list[Record]:
        return [each for each in (self.new, self.old) if each]

    @property
    def record(self) -> Record:
        """The side to show: the one that did not pass, or else the new one."""
        return next((each for each in self.sides if each.status != "passed"), self.sides[0])

    @property
    def statuses(self) -> tuple[str, str]:
        return (
            self.old.status if self.old else "absent",
            self.new.status if self.new else "absent",
        )

    @property
    def is_chance(self) -> bool:
        """Whether a failure that is listed as coming and going has come or gone."""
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
        if old == "passed" or self.meets_a_new_defect:
            return new in WRONG
        return new in FAILURES and old not in FAILURES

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
    """The checks whose status has changed. Of a repeated check, the worst result counts."""
    if are_of_two_places(old, new):
        return _not_by_chance(_changes_between_places(old, new))
    before, after = _worst(old.records), _worst(new.records)
    is_new = _test_for_a_new_defect(old, new)
    sides = ((before.get(key), after.get(key)) for key in {**before, **after})
    pairs = (Change(then, now, bool(now and is_new(then, now))) for then, now in sides)
    return _not_by_chance([c for c in pairs if c.meets_a_new_defect or len({*c.statuses}) > 1])


def _test_for_a_new_defect(old: Results, new: Results) -> Callable[[Record | None, Record], bool]:
    """A check that was blocked or turned off does not say what the old build had."""
    met = {(each.op, name) for each in old.records for name in each.defects}
    is_another_build = old.shards[0].build != new.shards[0].build

    def is_new(then: Record | None, now: Record) -> bool:
        is_unmet = now.status == "known" and any((now.op, n) not in met for n in now.defects)
        if then is None:  # under another build, a user's code may make other calls
            return is_unmet and bool(new.run.command)
        has_run = then.status in ("unsupported", "unchecked") or then.limitation or then.defects
        return bool(is_another_build and has_run and is_unmet)

    return is_new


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
    """The checks that both places have compared, and that only one of them gets right.

    A place that lacks a dtype runs the test in another, so the dtype tells no checks apart.
    """

    def compared(results: Results) -> dict[Key, Record]:
        records = (each for each in results.records if each.status in COMPARED)
        return _worst(each.replace(dtype="") for each in records)

    before, after = compared(old), compared(new)
    pairs = (Change(before[key], after[key]) for key in after if key in before)
    return [each for each in pairs if each.statuses.count("passed") == 1]


def changed_failures(old: Results, new: Results) -> list[ChangedFailure]:
    """The checks that fail in both runs, but not in the same way."""
    if are_of_two_places(old, new):
        return []  # other kernels are expected to fail in other ways
    before, after = (
        _failures_by_check(r for r in each.records if not r.has_only_text) for each in (old, new)
    )
    same_data, found = _have_the_same_data(old, new), []
    for then, now in ((before[key], after[key]) for key in after if key in before):
        change = Change(then, now)
        if not (change.is_regression or is_by_processor(change, old, new)):
            found.append(_how_it_changed(then, now, same_data))
    arrived = (after[key] for key in after if key not in before)
    return [*filter(None, found), *_beyond_chance(old, arrived)]


def failures_as_before(old: Results, new: Results) -> set[Record]:
    """The gating failures of the new run that gated in the old one too, and are no worse."""
    before, same_data = _failures_by_check(old.findings), _have_the_same_data(old, new)

    def is_as_before(then: Record | None, now: Record) -> bool:
        if then is None or then.status != now.status:
            return False
        if then.has_only_text or now.has_only_text:
            return then.reason == now.reason
        change = _how_it_changed(then, now, same_data)
        return change is None or not change.is_worse

    return {each for each in new.findings if is_as_before(before.get(each.check_id), each)}


def _have_the_same_data(old: Results, new: Results) -> bool:
    # Which elements of a gradient are searched depends on the paths and the options too.
    runs = [shard.run for each in (old, new) for shard in each.shards]
    ways = {(r.seed, r.place, frozenset(r.paths), r.exhaustive) for r in runs}
    return len(ways) == 1


def _how_it_changed(old: Record, new: Record, same_data: bool) -> ChangedFailure | None:
    # A failure with no problems is a crash, and nothing is worse than that.
    if bool(old.problems) != bool(new.problems):
        was, now = (str(each.problems[0]) if each.problems else "a crash" for each in (old, new))
        return ChangedFailure(new, was, now, is_worse=bool(old.problems))
    if worse := new_problems(old, new, same_data):
        return ChangedFailure(new, str(_nearest(worse[0], old)), str(worse[0]), is_worse=True)
    if gone := new_problems(new, old, same_data):
        return ChangedFailure(new, str(gone[0]), str(_nearest(gone[0], new)), is_worse=False)
    return None


def _failures_by_check(records: Iterable[Record]) -> dict[Key, Record]:
    """A record for each failed check. Of a repeated one, the worst gets the problems of all."""
    wrong = [each for each in records if each.status in WRONG or each.limitation]
    problems: dict[Key, list[Problem]] = defaultdict(list)
    for record in wrong:
        problems[record.check_id] += record.problems
    return {
        key: record.replace(problems=tuple(dict.fromkeys(problems[key])))
        for key, record in _worst(wrong).items()
    }


def lost_passes(old: Results, new: Results) -> list[Change]:
    """The checks that no longer pass, or that a test makes fewer times than it did."""
    lost = _passes(old) - _passes(new)
    before = {each.check_id: each for each in old.records if each.status == "passed"}
    after = _worst(
        each for each in new.records if each.status != "passed" and each.check_id in lost
    )
    return _not_by_chance([Change(before[key], after.get(key)) for key in lost])


def _not_by_chance(found: Sequence[Change]) -> list[Change]:
    """Leave out the failures that come and go, and the checks that they block."""
    tests = {each.record.test for each in found if each.is_chance}
    return [
        each
        for each in found
        if not (each.is_chance or (each.is_blocked and each.record.test in tests))
    ]


def _beyond_chance(old: Results, arrived: Iterable[Record]) -> Iterator[ChangedFailure]:
    """The failures that are listed as coming and going, but have come as zeros or NaN.

    That is another failure, unless the old run shows that the operator's check returns garbage.
    """
    varying = [record for record in old.records if record.varies]
    passed = {record.check_id for record in varying if record.status == "passed"}
    garbage = {(r.op, r.check) for r in varying if any(is_gross(p.mismatch) for p in r.problems)}
    for record in arrived:
        has_come = record.check_id in passed and record.status == "known"
        blank = next(filter(is_mostly_zero_or_not_finite, record.problems), None)
        if has_come and blank and (record.op, record.check) not in garbage:
            was = "passed, and listed as failing in some runs"
            yield ChangedFailure(record, was, str(blank), is_worse=True)


def _nearest(problem: Problem, other: Record) -> Problem:
    return max(other.problems, key=lambda each: each.tensor == problem.tensor)


def _passes(results: Results) -> Counter[Key]:
    """How often each check has passed. Shards that overlap do not add up."""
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
