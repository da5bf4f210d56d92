"""An earlier run to compare with, and the part of it that a partial run answers for."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import msgspec

from optest.defects import Lists
from optest.engine.paths import translating_paths
from optest.records import Record, file_of
from optest.results.lines import Collected
from optest.results.results import Results, Shard


@dataclass(frozen=True)
class Baseline:
    results: Results
    lists: Lists  # as they were for that run
    partial: bool = False  # what the run did not select is no loss
    only_new: bool = False  # what the baseline has too is no reason to fail


def narrowed(baseline: Results, run: Results) -> Results:
    """The baseline as it would be, had it been made with the run's selection."""
    scope = _Scope(run)
    return Results([_narrowed_shard(shard, scope, run) for shard in baseline.shards])


class _Scope:
    """What a run has selected."""

    def __init__(self, run: Results) -> None:
        self._by_test: dict[str, list[Shard]] = defaultdict(list)
        self._by_file: dict[str, list[Shard]] = defaultdict(list)
        for shard in run.shards:
            for test in shard.selection.tests:
                self._by_test[test].append(shard)
            for file in {*shard.selection.files, *shard.selection.asked_for}:
                self._by_file[file].append(shard)
        self._run, self._ops = run, {record.op for record in run.records}
        self._files = {*self._by_file, *run.left_out, *map(file_of, self._by_test)}
        self._folders = set(map(_top_folder, self._files))

    def shards_for(self, test: str) -> list[Shard]:
        """The shards that selected the test, or that would have if it still existed."""
        if test in self._by_test or test in self._run.deselected:
            return self._by_test.get(test, [])
        file = file_of(test)
        # A run names each file of the suite that it left out, so any other has been deleted.
        is_gone = file not in self._files and _top_folder(file) in self._folders
        return list(self._run.shards) if is_gone else self._by_file.get(file, [])

    def has(self, record: Record) -> bool:
        return any(
            _has_path(shard, record) and self._has_operator(shard, record)
            for shard in self.shards_for(record.test)
        )

    def _has_operator(self, shard: Shard, record: Record) -> bool:
        # A record lacks the API name of an operator, by which the run may have found it.
        names, wanted = {record.op.removeprefix("api."), record.kernel}, shard.run.operators
        return not wanted or not names.isdisjoint(wanted) or record.op in self._ops


def _has_path(shard: Shard, record: Record) -> bool:
    # Only `--optest-pir all` tries the translated checks that do not gate.
    is_taken = shard.run.pir == "all" or (shard.run.pir == "listed" and record.gating)
    return record.path in shard.run.paths and (is_taken or record.path not in translating_paths())


def _narrowed_shard(shard: Shard, scope: _Scope, run: Results) -> Shard:
    old = shard.selection
    kept = [test for test in old.tests if scope.shards_for(test)]
    dropped = sorted(set(old.tests) - set(kept))
    paths = tuple(path for path in shard.run.paths if path in run.paths)
    left_out = {file: list(ops) for file, ops in run.left_out.items()}
    end = shard.end and msgspec.structs.replace(shard.end, left_out=shard.end.left_out | left_out)
    return replace(
        shard,
        run=msgspec.structs.replace(shard.run, paths=paths),
        collected=Collected(kept, old.deselected + dropped, old.files),
        records=list(filter(scope.has, shard.records)),
        tests=[each for each in shard.tests if scope.shards_for(each.test)],
        end=end,
    )


def _top_folder(file: str) -> tuple[str, ...]:
    return PurePosixPath(file).parent.parts[:1]
