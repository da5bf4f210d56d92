"""An earlier run that the gate compares with, and which of a run's faults it has too."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from optest.defects import Lists
from optest.defects.details import without_numbers
from optest.grouping import grouped
from optest.records import Record
from optest.results.diff import failures_by_check, how_it_changed
from optest.results.lines import Tested
from optest.results.results import Results

Fault = TypeVar("Fault")


@dataclass(frozen=True)
class Baseline:
    results: Results
    lists: Lists  # as they were for that run
    partial: bool = False  # what the run did not select is no loss
    only_new: bool = False  # what the baseline has too is no reason to fail


def split_checks(
    failed: Sequence[Record], old: Results, same_data: bool
) -> tuple[list[Record], list[Record]]:
    """The new failures, and those that gated in the old run in the same way."""
    before = failures_by_check(record for record in old.records if record.is_gating_failure)
    return _split(failed, lambda each: _is_as_before(before.get(each.check_id), each, same_data))


def split_tests(failed: Sequence[Tested], old: Results) -> tuple[list[Tested], list[Tested]]:
    """The same for tests that failed outside their checks, of which only a message is known."""

    def manner(each: Tested) -> Hashable:
        return each.test, each.outcome, each.raised, without_numbers(each.reason)

    tests = {each.test for each in failed}
    before = {manner(each) for each in old.tests if each.test in tests}
    return _split(failed, lambda each: manner(each) in before)


def split_faults(
    now: Sequence[tuple[Hashable, str]], before: Iterable[tuple[Hashable, str]]
) -> tuple[list[str], list[str]]:
    """Each fault is its identity and its text. An old one accounts for one of the present ones."""
    left = Counter(identity for identity, _ in before)
    new: list[str] = []
    old: list[str] = []
    for identity, text in now:
        (old if left[identity] > 0 else new).append(text)
        left[identity] -= 1
    return new, old


def _is_as_before(old: Record | None, new: Record, same_data: bool) -> bool:
    if old is None or (new.status == "crashed") != (old.status == "crashed"):
        return False
    if old.has_only_text or new.has_only_text:
        return old.reason == new.reason
    change = how_it_changed(old, new, same_data)
    return change is None or not change.is_worse


def _split(
    faults: Sequence[Fault], is_old: Callable[[Fault], bool]
) -> tuple[list[Fault], list[Fault]]:
    groups = grouped(faults, is_old)
    return groups.get(False, []), groups.get(True, [])
