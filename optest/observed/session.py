"""One run of `optest model`, `trace` or `replay`: from a stream of calls to the results file."""

import platform
import signal
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from optest import __version__
from optest.defects.known import as_listed
from optest.engine.device import device_at
from optest.engine.sandboxed import can_use_a_sandbox
from optest.observed import scripts
from optest.observed.judging import Judge, Judged
from optest.observed.stream import Observed, Repeated, Seen, Unjudged, label_of
from optest.observed.workers import Workers
from optest.records import WRONG, Problem, Record
from optest.repro.rerun import Written, script_paths
from optest.results import findings
from optest.results.lines import Collected, Run, Tested, TestOutcome
from optest.results.summary import status_table
from optest.results.text import counted, first_line
from optest.results.writing import ResultsWriter
from optest.runtime.inventory import describe_build, this_platform
from optest.sandbox import Died, Move, be_silent
from optest.settings import Settings
from optest.spec.registry import Registry

MAX_DISTINCT = 100_000  # calls. Each takes some kilobytes, for its records
MAX_PLACES = 20  # that are kept of one call
MAX_FRACTIONS = 4  # calls that differ only in fractional attributes, such as a learning rate
MAX_SCRIPTS = 20  # `optest repro` writes the others


@dataclass
class _Distinct:
    """What is kept of a call. Its tensors are not."""

    op: str
    places: dict[str, None] = field(default_factory=dict)
    times: int = 0
    judged: Judged | None = None
    is_extra: bool = False

    def count(self, where: str, times: int) -> None:
        self.times += times
        if len(self.places) < MAX_PLACES:
            self.places[where] = None


class Session:
    """Use it in a `with` block. Afterwards `summary` and `findings` say what it has found."""

    def __init__(
        self,
        command: Sequence[str],
        settings: Settings,
        registry: Registry,
        results: Path,
        scripts: Path | None,
        jobs: int = 1,
        with_values: bool = False,
        progress: Callable[[str], None] = lambda text: None,
    ) -> None:
        self.settings, self.scripts, self.with_values = settings, scripts, with_values
        self.registry, self.progress = registry, progress
        self.activity = ""  # what the source is at, for the line of progress
        self.on_wrong: Callable[[Record], None] = lambda record: None  # as soon as it is known
        self.findings: list[findings.Finding] = []
        self.tests: dict[str, Tested] = {}
        self._source = command[0]
        self._distinct: dict[str, _Distinct] = {}
        self._by_key: dict[Hashable, str] = {}
        self._alike: dict[str, list[str]] = defaultdict(list)
        self._notes: dict[str, list[tuple[str, str]]] = defaultdict(list)  # as in `Tested`
        self._follows: dict[str, list[tuple[str, tuple[str, ...]]]] = defaultdict(list)
        self._counts: Counter[str] = Counter()
        self._collected = Collected([], [], [])
        self._writer = ResultsWriter(results, _run_of(command, settings), self._collected)
        work = partial(_serve, Judge(registry, settings, can_use_a_sandbox(settings), with_values))
        self._workers: Workers[Callable[[Judge], Any], Any] = Workers(work, jobs)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                self._workers.wait()
                self.findings = findings.findings_among(
                    self.records, self._tests(), self.settings.lists, this_platform().paddle
                )
                self._workers.run_on_each(Judge.close)  # which removes the files of its sandbox
                self._write_scripts()
        finally:
            self._workers.close()
            self._finish(complete=kind is None)

    def judge(self, stream: Iterable[Seen]) -> None:
        """Judge each distinct call. The stream is read only as fast as that goes."""
        for seen in stream:
            self.see(seen)
        self._workers.wait()

    def see(self, seen: Seen) -> str:
        """Take one thing of a stream, and return the id of its test. It is judged in a while."""
        self._distinct[test := self._test_of(seen)].count(seen.where, seen.times)
        self._show_progress()
        return test

    @property
    def records(self) -> list[Record]:
        """Of all that has been judged so far."""
        judged = (each.judged for _, each in sorted(self._distinct.items()) if each.judged)
        return [record for each in judged for record in each.records]

    def records_of(self, key: Hashable) -> Sequence[Record]:
        """Of the call that came with this key."""
        judged = self._distinct[self._by_key[key]].judged
        return judged.records if judged else ()

    def has_passed(self, test: str) -> bool:
        """Whether it was compared and is right, or is an extra that was dropped. It waits."""
        self._workers.wait()
        distinct = self._distinct[test]
        judged = distinct.judged or Judged()
        is_dropped = distinct.is_extra and not judged.records
        return is_dropped or _tested(test, distinct, judged).outcome == "passed"

    def places_of(self, test: str) -> list[str]:
        return list(self._distinct[test].places)

    def record(
        self, name: str, op: str, path: str, problems: Sequence[Problem] = (), **fields: Any
    ) -> Record:
        """A record for a check of the source's own, as the lists see it.

        It has failed if there are problems. `name` must be the same with every build of Paddle.
        `fields` are any others of `Record`, such as `status="crashed"` with a `reason`.
        """
        test, place = f"{self._source}::{name}", self.settings.place
        record = Record.of(test=test, op=op, check="output", path=path, place=place)
        return self.as_listed(record.with_problems(tuple(problems)).replace(**fields))

    def as_listed(self, record: Record) -> Record:
        return as_listed(record, self.settings.lists.rules_about(record, this_platform()))

    def add(self, records: Sequence[Record], where: str, is_a_call: bool = False) -> None:
        """Add the records of one of the source's own checks. Those that are wrong are findings."""
        distinct = _Distinct(records[0].op)
        if self._distinct.setdefault(records[0].test, distinct) is distinct:
            self._keep(distinct, Judged(records))
        self._distinct[records[0].test].count(where, int(is_a_call))

    def follows(self, record: Record, cause: Record) -> None:
        """The first failure comes from the second, and so is a part of its finding."""
        self._follows[record.test].append((record.path, cause.check_id))

    def note(self, test: str, line: str, path: str) -> None:
        """Print a line, such as a cure or a file, under each finding of this test on this path."""
        self._notes[test].append((path, line))

    @property
    def has_judged_anything(self) -> bool:
        return findings.is_compared(self.records)

    def summary(self, more: Sequence[str] = ()) -> Iterator[str]:
        records = self.records
        yield from [status_table(records), ""] if records else []
        lists, paddle = self.settings.lists, this_platform().paddle
        if rest := list(findings.describe_the_rest(records, self.tests, lists, paddle)):
            yield from [*rest, ""]
        for finding in self.findings:
            yield from [*findings.describe(finding, self.tests), ""]
        yield from more
        yield findings.totals(self.tests.values(), len(self.findings))
        yield f"Results: {self._writer.path}"

    def _test_of(self, seen: Seen) -> str:
        if isinstance(seen, Repeated):
            return self._by_key[seen.key]
        if isinstance(seen, Unjudged):
            return self._unjudged(seen.what, seen.reason)
        test = self._start(seen)
        if seen.key is not None:
            self._by_key[seen.key] = test
        return test

    def _start(self, seen: Observed) -> str:
        test = f"{self._source}::{label_of(seen)}"
        if test in self._distinct:
            return test
        if len(self._distinct) >= MAX_DISTINCT:
            return self._unjudged(seen.call.op, f"there are over {MAX_DISTINCT:,} distinct calls")
        alike = self._alike[f"{seen.where} {label_of(seen, with_fractions=False)}"]
        if len(alike) == MAX_FRACTIONS:
            return alike[-1]
        alike.append(test)
        self._distinct[test] = distinct = _Distinct(seen.call.op, is_extra=seen.is_extra)
        self._workers.submit(
            partial(Judge.judge, seen=seen, test=test), partial(self._keep, distinct)
        )
        return test

    def _unjudged(self, what: str, reason: str) -> str:
        if len(self._distinct) >= 2 * MAX_DISTINCT:
            what, reason = "others", "there are too many to tell apart"
        test = f"{self._source}::{what}[{first_line(reason)}]"
        self._distinct.setdefault(test, _Distinct(what, judged=Judged(refusal=reason)))
        return test

    def _keep(self, distinct: _Distinct, judged: Judged | Died) -> None:
        if isinstance(judged, Died):
            judged = Judged(refusal=f"it could not be worked out: {judged}")
        if distinct.is_extra and not findings.is_compared(judged.records):
            judged = Judged()
        distinct.judged = judged
        self._writer.add(judged.records)
        for record in (each for each in judged.records if each.status in WRONG):
            self.on_wrong(record)
        self._counts.update(done=1, wrong=any(each.status in WRONG for each in judged.records))
        self._show_progress()

    def _show_progress(self) -> None:
        done = counted(self._counts["done"], "distinct call")
        counts = f"{done}, {self._counts['wrong']:,} wrong"
        self.progress(", ".join(filter(None, [self.activity, counts])))

    def _write_scripts(self) -> None:
        for finding in self.findings[:MAX_SCRIPTS]:
            judged = self._distinct[(record := finding.records[0]).test].judged
            if self.scripts and judged and judged.witness:
                self.progress(f"writing a script for {finding.name}")
                name = {record: finding.name} if finding.defect else {}
                (path,) = script_paths([record], self.scripts, name)
                task = partial(_write_script, record, judged, path)
                self._workers.submit(task, partial(self._keep_script, record))
        self._workers.wait()

    def _keep_script(self, record: Record, written: Written | Died) -> None:
        line = f"No script: {written}" if isinstance(written, Died) else str(written)
        self.note(record.test, line, record.path)

    def _tests(self) -> dict[str, Tested]:
        return {
            test: msgspec.structs.replace(
                _tested(test, each, each.judged),
                notes=tuple(self._notes.get(test, ())),
                follows=tuple(self._follows.get(test, ())),
            )
            for test, each in self._distinct.items()
            if each.judged and (each.judged.records or not each.is_extra)
        }

    def _finish(self, complete: bool) -> None:
        self.tests = self._tests()
        self._collected.tests.extend(sorted(self.tests))
        self._writer.add(list(self.tests.values()))
        self._writer.finish(complete, {})


def _serve(judge: Judge, task: Callable[[Judge], Any], _: Move) -> Any:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is for the command to say
    be_silent()
    return task(judge)


def _write_script(record: Record, judged: Judged, path: Path, judge: Judge) -> Written:
    registry, settings = judge.registry, judge.settings
    return scripts.write_script(registry, settings, record, judged.witness, path, judged.values)


def _tested(test: str, distinct: _Distinct, judged: Judged) -> Tested:
    statuses, reason = {each.status for each in judged.records}, ""
    outcome: TestOutcome = "failed" if statuses.intersection(WRONG) else "passed"
    if not findings.is_compared(judged.records):
        outcome, reason = "skipped", judged.refusal or findings.why_not_compared(judged.records)
    return Tested(
        test,
        "crashed" if "crashed" in statuses else outcome,
        distinct.op,
        reason,
        places=tuple(distinct.places),
        times=distinct.times,
        smaller=judged.smaller,
        witness=judged.witness,
    )


def _run_of(command: Sequence[str], settings: Settings) -> Run:
    return Run(
        optest=__version__,
        python=platform.python_version(),
        seed=settings.seed,
        pir=settings.pir,
        paths=settings.paths,
        lists=settings.lists_folder,
        shipped=True,
        device=device_at(settings.place, settings),
        command=tuple(command),
        **describe_build(settings.place),
    )
