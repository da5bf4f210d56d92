"""The results of one run, or of the shards of one."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from optest.defects.selectors import Selector, module_of
from optest.engine.paths import default_paths, path_names, translating_paths
from optest.grouping import grouped
from optest.inventory import Inventory
from optest.records import Record, file_of
from optest.results.lines import Collected, End, Run, Tested
from optest.results.text import counted, some


def command_to_run(test: str, options: Sequence[str], shipped: bool, results: Path) -> list[str]:
    """The command that repeats a test, and leaves the results that it is from as they are."""
    program = ["optest", "run"] if shipped else ["pytest"]
    # pytest would take a word that starts with - for an option, and with @ for a file of them.
    test = f"./{test}" if test[:1] in "-@" else test
    # It is no .jsonl file, so a command that is given the folder does not read it.
    name = "rerun-again.results" if results.name == "rerun.results" else "rerun.results"
    return [*program, test, *options, f"--optest-results=.optest/{name}"]


@dataclass
class Shard:
    """One results file."""

    path: Path
    run: Run
    collected: Collected | None = None
    records: list[Record] = field(default_factory=list)
    tests: list[Tested] = field(default_factory=list)
    end: End | None = None
    last_line: int = 0
    written: float = 0.0  # the time of the file

    @property
    def build(self) -> str:
        return f"Paddle {self.run.paddle} ({self.run.paddle_commit[:10]}) on {self.run.place}"

    @property
    def built_in(self) -> Inventory:
        """The inventory without the custom operators, which depend on the tests that ran."""
        return {name: op for name, op in self.run.inventory.items() if op.group != "custom"}

    @property
    def paths_taken(self) -> set[str]:
        return set(self.run.paths).difference(translating_paths() if self.run.pir == "off" else ())

    def why_incomplete(self) -> str:
        if self.end and self.end.complete:
            return ""
        cause = "it stopped early" if self.end else "it was killed, or is still going"
        return f"{self.path}:{self.last_line}: the run is incomplete: {cause}"

    def never_reported(self) -> list[str]:
        reported = {each.test for each in self.tests}
        return [test for test in self.selection.tests if test not in reported]

    @property
    def selection(self) -> Collected:
        return self.collected or Collected([], [], [])

    def rerun_command(self, test: str) -> str:
        return shlex.join(self.rerun_words(test))

    def rerun_words(self, test: str, more: Sequence[str] = ()) -> list[str]:
        """The command that repeats a test, from the folder in which the run was started."""
        run = self.run
        if run.command:
            return ["optest", *run.command]
        test = test if run.shipped or run.rootdir == "." else f"{run.rootdir}/{test}"
        return command_to_run(test, [*run.options, *more], run.shipped, self.path)


@dataclass(frozen=True)
class Results:
    """What a run shows, and how much of the suite it speaks for."""

    shards: Sequence[Shard]  # of one Paddle build and place

    @property
    def run(self) -> Run:
        return self.shards[0].run

    @property
    def title(self) -> str:
        return f"Paddle {self.run.paddle} on {self.run.place}"

    @cached_property
    def inventory(self) -> Inventory:
        return {name: op for shard in self.shards for name, op in shard.run.inventory.items()}

    @cached_property
    def records(self) -> list[Record]:
        return [record for shard in self.shards for record in shard.records]

    @cached_property
    def tests(self) -> list[Tested]:
        return [each for shard in self.shards for each in shard.tests]

    @cached_property
    def test_ids(self) -> set[str]:
        return {each.test for each in self.tests}

    @cached_property
    def gating_failures(self) -> list[Record]:
        return [record for record in self.records if record.is_gating_failure]

    @cached_property
    def findings(self) -> list[Record]:
        """What fails the gate. A known defect is no excuse in a user's own model or script."""
        own = (each for shard in self.shards if shard.run.command for each in shard.records)
        return [*self.gating_failures, *(each for each in own if each.status == "known")]

    def failures_outside_checks(self) -> list[Tested]:
        """The tests that failed although none of their checks did."""
        with_a_failure = {record.test for record in self.findings}
        failed = (each for each in self.tests if each.has_failed or each.raised)
        return [each for each in failed if each.test not in with_a_failure]

    @cached_property
    def skipped(self) -> list[Tested]:
        """The tests that a mark, or the test itself, took out before any check."""
        skipped = (each for each in self.tests if each.outcome in ("skipped", "xfailed"))
        return [each for each in skipped if not (each.test in self.by_test or each.raised)]

    # Finding records

    @cached_property
    def by_test(self) -> dict[str, list[Record]]:
        return grouped(self.records, lambda record: record.test)

    @cached_property
    def by_op(self) -> dict[str, list[Record]]:
        """The records by the operator's name, and by its kernel's."""
        records = defaultdict(list)
        for record in self.records:
            for name in record.op_names:
                records[name].append(record)
        return dict(records)

    def tests_of(self, selector: Selector) -> list[str]:
        return list(filter(selector.selects, self._tests_by_module.get(selector.name, ())))

    def records_of(self, selector: Selector) -> list[Record]:
        """The records that an entry of a text list applies to."""
        by_name = self.by_op.get(selector.name, []) if selector.may_be_op else []
        return by_name + [r for test in self.tests_of(selector) for r in self.by_test.get(test, ())]

    def shard_of(self, record: Record) -> Shard:
        return self._shards_by_record.get(record, self.shards[0])

    def rerun_command(self, record: Record) -> str:
        return self.shard_of(record).rerun_command(record.test)

    # How much of the suite has run

    def why_incomplete(self) -> list[str]:
        return [why for shard in self.shards if (why := shard.why_incomplete())]

    @cached_property
    def deselected(self) -> set[str]:
        deselected = {test for shard in self.shards for test in shard.selection.deselected}
        return deselected - self.test_ids

    @cached_property
    def left_out(self) -> dict[str, set[str]]:
        """The suite's files that did not run whole, each with the run's operators in it."""
        whole = self._collected_files - set(map(file_of, self.deselected))
        left_out = defaultdict(set)
        for end in (shard.end for shard in self.shards if shard.end):
            for file, ops in end.left_out.items():
                left_out[file].update(ops)
        return {file: ops for file, ops in left_out.items() if file not in whole}

    @property
    def is_partial(self) -> bool:
        return bool(self.left_out or self.deselected or any(s.run.command for s in self.shards))

    @cached_property
    def partial_note(self) -> str:
        """A sentence on what the run has selected or reached. Empty if it has every test."""
        if not self.is_partial:
            return "The report speaks only of the tests that the run has reached." * (
                not self.has_every_test
            )
        if self.run.command:
            command = shlex.join(["optest", *self.run.command])
            return f"The report speaks only of the calls that `{command}` has met."
        files, operators = sorted(set(map(file_of, self.test_ids))), self.run.operators
        chosen = f"for {some(operators, 20)}" if operators else f"in {some(files)}"
        return (
            f"This is a partial run of {counted(len(self.test_ids), 'test')} {chosen}. "
            "The report speaks only of what it selected."
        )

    @property
    def has_every_test(self) -> bool:
        return self._has_run_all_it_selected and not self.is_partial

    @cached_property
    def paths(self) -> set[str]:
        """The paths that every test has run on. Shards may split the tests, or the paths."""
        by_test = defaultdict(set)
        for shard in self.shards:
            paths = shard.paths_taken
            for test in shard.selection.tests:
                by_test[test].update(paths)
        return set(path_names()).intersection(*by_test.values())

    def has_paths(self, paths: Sequence[str] = ()) -> bool:
        return self.paths.issuperset(paths or default_paths())

    @cached_property
    def unchecked_ops(self) -> set[str]:
        """The operators of the tests that ended before their checks did."""
        skipped = {op for shard in self.shards if shard.end for op in shard.end.maybe_skipped}
        return skipped | {each.op for each in self.tests if each.op}

    @cached_property
    def broken_ops(self) -> set[str]:
        """The operators of the tests that failed."""
        return {each.op for each in self.tests if each.has_failed}

    def covers_op(self, name: str) -> bool:
        """Whether every test of the operator ran, as far as can be told without running them."""
        if name not in self.by_op:
            return self.has_every_test
        files = {file_of(record.test) for record in self.by_op[name]}
        ops = {record.op for record in self.by_op[name]}
        is_left_out = any(file in files or ops & its for file, its in self.left_out.items())
        return self._has_run_all_it_selected and not is_left_out and not ops & self.broken_ops

    def covers_tests(self, selector: Selector) -> bool:
        """Whether every test that the selector names ran."""
        ran = self.tests_of(selector)
        if not all(test in self.by_test for test in ran):
            return False  # it was skipped, or ended, before its first check
        if any(map(selector.is_exactly, ran)):
            return True
        uncollected = self.left_out.keys() - self._collected_files
        return (
            self._has_run_all_it_selected
            and selector.name not in map(module_of, uncollected)
            and not any(map(selector.selects, self._deselected_by_module.get(selector.name, ())))
        )

    @cached_property
    def _has_run_all_it_selected(self) -> bool:
        return not any(shard.why_incomplete() or shard.never_reported() for shard in self.shards)

    @cached_property
    def _collected_files(self) -> set[str]:
        return {file for shard in self.shards for file in shard.selection.files}

    @cached_property
    def _shards_by_record(self) -> dict[Record, Shard]:
        return {record: shard for shard in self.shards[1:] for record in shard.records}

    @cached_property
    def _tests_by_module(self) -> dict[str, list[str]]:
        return grouped(sorted(self.test_ids), module_of)

    @cached_property
    def _deselected_by_module(self) -> dict[str, list[str]]:
        return grouped(self.deselected, module_of)
