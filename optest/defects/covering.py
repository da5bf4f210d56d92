"""Few entries that select some checks, and no check that they have nothing to say about.

The lists of an entry select every combination of their values. So one entry for two failures may
also select a check that passed, and then there must be two.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from optest.defects.entries import one_or_list
from optest.defects.selectors import Selector
from optest.engine.paths import in_table_order
from optest.grouping import grouped
from optest.records import UNKNOWN_BATCH, UNKNOWN_SIZES, Record


@dataclass(frozen=True)
class _Scope:
    """What an entry selects in each of its tests."""

    ops: frozenset[str] = frozenset()
    checks: frozenset[str] = frozenset()
    variants: frozenset[str] = frozenset()
    paths: frozenset[str] = frozenset()
    dtypes: frozenset[str] = frozenset()

    def with_those_of(self, records: Sequence[Record]) -> "_Scope":
        return _Scope(
            self.ops | {each.op for each in records},
            self.checks | {each.check for each in records},
            self.variants | {each.variant for each in records},
            self.paths | {each.path for each in records},
            self.dtypes | {each.dtype for each in records},
        )

    def holds(self, record: Record) -> bool:
        is_second_attempt = record.variant == UNKNOWN_BATCH and UNKNOWN_SIZES in self.variants
        return (
            record.path in self.paths
            and record.check in self.checks
            and (record.variant in self.variants or is_second_attempt)
            and record.dtype in self.dtypes
            and (record.op in self.ops or record.kernel in self.ops)
        )


@dataclass
class _Draft:
    scope: _Scope
    records: list[Record]

    def take(self, more: list[Record], spared_in: Callable[[str], Iterable[Record]]) -> bool:
        """Add the records, unless the entry would then select a check that is to be spared."""
        scope = self.scope.with_those_of(more)
        affected = more if scope == self.scope else [*more, *self.records]
        tests = dict.fromkeys(record.test for record in affected)
        if any(scope.holds(other) for test in tests for other in spared_in(test)):
            return False
        self.scope = scope
        self.records += more
        return True


def split_into_rules(
    failed: Sequence[Record], by_test: Mapping[str, Sequence[Record]]
) -> list[list[Record]]:
    """Split the failures of one place into entries. `by_test` has all the run's records."""
    wanted = {record.check_id for record in failed}
    # A crash is not run, so its entry would also hide that a kernel is missing.
    harmless = ("off", "unsupported") if failed[0].problems else ("off",)

    @cache
    def spared_in(test: str) -> list[Record]:
        others = (each for each in by_test[test] if each.place == failed[0].place)
        return [r for r in others if r.status not in harmless and r.check_id not in wanted]

    on_all_paths = grouped(failed, lambda record: record.replace(path="").check_id)
    drafts: list[_Draft] = []
    for records in on_all_paths.values():
        if not any(draft.take(records, spared_in) for draft in drafts):
            drafts.append(_Draft(_Scope().with_those_of(records), records))
    return [draft.records for draft in drafts]


def selecting_keys(records: Sequence[Record]) -> dict[str, Any]:
    scope, tests = _Scope().with_those_of(records), {_name_of(each.test) for each in records}
    keys = {
        "op": sorted(scope.ops),
        "test": [] if "" in tests else sorted(tests),
        "check": sorted(scope.checks),
        "variant": sorted(scope.variants),
        "paths": in_table_order(scope.paths),
        "dtype": sorted(scope.dtypes),
        "depth": ["full"] * all(each.depth == "full" for each in records),
    }
    return {key: one_or_list(values) for key, values in keys.items() if values}


@cache
def _name_of(test: str) -> str:
    """The id, or as much of it as a list can state. Empty if not even the file's name."""
    parts = test.partition("[")[0].split("::")
    for name in (test, *("::".join(parts[:end]) for end in range(len(parts), 0, -1))):
        try:
            if Selector.parse(name).selects(test):
                return name
        except ValueError:
            continue
    return ""
