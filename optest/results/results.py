"""The results of one run, or of the shards of one."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from optest.defects.evidence import Evidence
from optest.engine.paths import path_names, translating_paths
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
        """Which custom operators are loaded depends on the tests."""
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
        """For the folder in which the run was started."""
        run = self.run
        test = test if run.shipped or run.rootdir == "." else f"{run.rootdir}/{test}"
        return command_to_run(test, [*run.options, *more], run.shipped, self.path)


@dataclass(frozen=True)
class Results:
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

    def shard_of(self, record: Record) -> Shard:
        return self._shards_by_record.get(record, self.shards[0])

    @cached_property
    def _shards_by_record(self) -> dict[Record, Shard]:
        return {record: shard for shard in self.shards[1:] for record in shard.records}

    def rerun_command(self, record: Record) -> str:
        return self.shard_of(record).rerun_command(record.test)

    @cached_property
    def selection(self) -> str:
        """What a partial run has selected. Empty if it has left out no test of the suite."""
        evidence, operators = self.evidence, self.run.operators
        if not (evidence.left_out or evidence.deselected):
            return ""
        files = sorted({file_of(test) for test in evidence.tests})
        chosen = f"for {some(operators, 20)}" if operators else f"in {some(files)}"
        return (
            f"This is a partial run of {counted(len(evidence.tests), 'test')} {chosen}. "
            "The report speaks only of what it selected."
        )

    def why_incomplete(self) -> list[str]:
        return [why for shard in self.shards if (why := shard.why_incomplete())]

    @cached_property
    def evidence(self) -> Evidence:
        ran = {each.test for each in self.tests}
        deselected = {test for shard in self.shards for test in shard.selection.deselected} - ran
        whole = {file for shard in self.shards for file in shard.selection.files}
        whole -= {file_of(test) for test in deselected}
        left_out = defaultdict(set)
        for shard in self.shards:
            for file, ops in shard.end.left_out.items() if shard.end else ():
                left_out[file].update(ops)
        return Evidence(
            paddle=self.run.paddle,
            platforms={shard.run.platform for shard in self.shards},
            place=self.run.place,
            records=self.records,
            tests=ran,
            unchecked_ops={each.op for each in self.tests if each.op}
            | {op for shard in self.shards if shard.end for op in shard.end.maybe_skipped},
            broken_ops={each.op for each in self.tests if each.has_failed},
            complete=not any(
                each.why_incomplete() or each.never_reported() for each in self.shards
            ),
            deselected=deselected,
            collected_files={file for shard in self.shards for file in shard.selection.files},
            left_out={file: ops for file, ops in left_out.items() if file not in whole},
            is_full_depth=all(shard.run.depth == "full" for shard in self.shards),
            paths=self._paths_of_every_test(),
        )

    def _paths_of_every_test(self) -> set[str]:
        """Shards may split the tests, or the paths."""
        by_test = defaultdict(set)
        for shard in self.shards:
            paths = shard.paths_taken
            for test in shard.selection.tests:
                by_test[test].update(paths)
        return set(path_names()).intersection(*by_test.values())
