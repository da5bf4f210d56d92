"""What a run shows, and how much of the suite it speaks for."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from optest.defects.selectors import Selector
from optest.engine.paths import default_paths
from optest.grouping import grouped
from optest.inventory import Platform
from optest.records import Record, file_of


@dataclass(frozen=True)
class Evidence:
    paddle: str
    platforms: Collection[Platform]  # shards may have run on different processors
    place: str
    records: Sequence[Record]
    tests: Collection[str]  # all that reported
    unchecked_ops: Collection[str]  # of the tests that ended before their checks did
    broken_ops: Collection[str]  # those among them whose tests failed
    complete: bool
    deselected: Collection[str]
    collected_files: Collection[str]
    # The suite's files that did not run whole, each with the run's operators that it declares.
    left_out: Mapping[str, Collection[str]]
    paths: Collection[str]
    is_full_depth: bool

    @property
    def has_every_test(self) -> bool:
        return self.complete and not self.left_out and not self.deselected

    def has_paths(self, paths: Collection[str] = ()) -> bool:
        return set(paths or default_paths()) <= set(self.paths)

    def covers_op(self, name: str) -> bool:
        """Whether every test of the operator ran, as far as can be told without running them."""
        if name not in self.by_op:
            return self.has_every_test
        files = {file_of(record.test) for record in self.by_op[name]}
        ops = {record.op for record in self.by_op[name]}
        if not ops.isdisjoint(self.broken_ops):
            return False
        return self.complete and not any(
            file in files or not ops.isdisjoint(mentioned)
            for file, mentioned in self.left_out.items()
        )

    def covers_tests(self, selector: Selector) -> bool:
        """Whether every test that the selector names ran."""
        ran = list(filter(selector.selects, self.tests_in(selector.name)))
        if not all(test in self._by_test for test in ran):
            return False  # it was skipped, or ended, before its first check
        if any(map(selector.is_exactly, ran)):
            return True
        uncollected = (file for file in self.left_out if file not in self.collected_files)
        return (
            self.complete
            and not any(PurePosixPath(file).stem == selector.name for file in uncollected)
            and not any(map(selector.selects, self._deselected_by_module.get(selector.name, ())))
        )

    def tests_in(self, module: str) -> Sequence[str]:
        return self._tests_by_module.get(module, ())

    def records_of(self, selector: Selector) -> list[Record]:
        """Those that an entry of a text list applies to."""
        by_name = self.by_op.get(selector.name, []) if selector.may_be_op else []
        tests = filter(selector.selects, self.tests_in(selector.name))
        return by_name + [record for test in tests for record in self._by_test.get(test, ())]

    @cached_property
    def by_op(self) -> dict[str, list[Record]]:
        """By the operator's name, and by its kernel's."""
        records = defaultdict(list)
        for record in self.records:
            records[record.op].append(record)
            if record.kernel not in ("", record.op):
                records[record.kernel].append(record)
        return dict(records)

    @cached_property
    def _by_test(self) -> dict[str, list[Record]]:
        return grouped(self.records, lambda record: record.test)

    @cached_property
    def _tests_by_module(self) -> dict[str, list[str]]:
        return _by_module(self.tests)

    @cached_property
    def _deselected_by_module(self) -> dict[str, list[str]]:
        return _by_module(self.deselected)


def _by_module(tests: Collection[str]) -> dict[str, list[str]]:
    return grouped(sorted(tests), lambda test: PurePosixPath(file_of(test)).stem)
