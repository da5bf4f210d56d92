"""Where reports arrive: write the results file, judge the lists, and print the summary."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from glob import glob
from pathlib import Path
from typing import Any, cast

import msgspec
import pytest

from optest.defects.waivers import unwaived
from optest.errors import BadFile
from optest.plugin.options import is_asked_for, results_path
from optest.plugin.previous_results import PreviousResults, discard
from optest.records import Record, file_of
from optest.results.lines import Collected, Run, Tested, TestOutcome
from optest.results.results import Results, Shard
from optest.results.rules import exemptions
from optest.results.stale import passing_failures
from optest.results.summary import (
    defects_met,
    dropped_edges,
    findings_table,
    good_news,
    likely_causes,
    quiet_witnesses,
    status_table,
)
from optest.results.text import first_line, printable, some
from optest.results.writing import ResultsWriter
from optest.settings import Settings
from optest.suite import declared_among, files_of

_RAN_TO_THE_END = (
    pytest.ExitCode.OK,
    pytest.ExitCode.TESTS_FAILED,
    pytest.ExitCode.NO_TESTS_COLLECTED,
)


class Controller:
    def __init__(
        self, config: pytest.Config, settings: Settings, previous: PreviousResults
    ) -> None:
        self.config, self.settings, self.previous = config, settings, previous
        self.path = results_path(config, config.option.optest_results)
        self.shard: Shard | None = None  # until an OpTest is collected
        self.load_errors: list[Tested] = []
        self.outcomes: set[tuple[str, str]] = set()
        self.errors: list[str] = []
        self.warnings: list[str] = []
        self.good_news: list[str] = []
        self.has_collected = False

    def pytest_sessionstart(self) -> None:
        self.previous.is_claimed = True

    def pytest_runtest_logstart(self) -> None:
        self.bring_back_old_results()

    def bring_back_old_results(self) -> None:
        """Only if all was collected, and none of it was a case."""
        if not (self.shard or self.load_errors or self.config.option.optest_results):
            self.previous.bring_back()

    def begin(self, run: Run, collected: Collected) -> None:
        with _stopping_on_a_bad_file():
            self.writer = ResultsWriter(self.path, run, collected)
        self.config.add_cleanup(self.writer.close)
        discard(self.path)
        self.shard = Shard(self.writer.path, run, collected)
        self.add(self.load_errors)

    def add(self, lines: Sequence[Record | Tested]) -> None:
        if self.shard is None or not lines:
            return
        mark = partial(self.settings.lists.with_abilities, platform=self.shard.run.platform)
        lines = [mark(line) if isinstance(line, Record) else line for line in lines]
        self.shard.records += (line for line in lines if isinstance(line, Record))
        self.shard.tests += (line for line in lines if isinstance(line, Tested))
        with _stopping_on_a_bad_file():
            self.writer.add(lines)

    def pytest_itemcollected(self) -> None:
        self.has_collected = True

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self) -> None:
        self.has_collected = True  # or may have: it does not hear of a worker's items

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            cause = report.longreprtext.strip().rpartition("\n")[2].removeprefix("E ").strip()
            self.load_errors.append(Tested(report.nodeid, "failed", reason=f"not loaded: {cause}"))
            self.add(self.load_errors[-1:])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (attached := getattr(report, "optest", None)) is None:
            return
        records = msgspec.json.decode(attached["records"], type=list[Record])
        lines: list[Record | Tested] = [*records]
        crashed = any(record.gating and record.status == "crashed" for record in records)
        key = attached["test"], "crashed" if crashed and report.failed else _outcome(report)
        ends_the_test = report.when == "call" or report.failed or report.skipped
        if ends_the_test and key[1] != "rerun" and key not in self.outcomes:
            self.outcomes.add(key)
            op = attached["op"] if report.failed or not lines else ""
            has_reason = report.failed or attached["raised"] or not lines
            reason = first_line(attached["error"]) if has_reason else ""
            marks = attached["raised"], attached["cut_short"]
            lines.append(Tested(key[0], cast(TestOutcome, key[1]), op, reason, *marks))
        self.add(lines)
        if attached["machine_fault"]:  # every later test would meet it too
            cause = attached["error"].partition(": ")[2]
            pytest.exit(
                f"a fault of the machine, not of Paddle: {cause}", pytest.ExitCode.USAGE_ERROR
            )

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if (shard := self.shard) is None:
            names_no_file = exitstatus == pytest.ExitCode.USAGE_ERROR and not self.has_collected
            if exitstatus in _RAN_TO_THE_END or (names_no_file and not is_asked_for(self.config)):
                self.bring_back_old_results()
            return
        stopped = exitstatus not in _RAN_TO_THE_END or session.shouldfail or session.shouldstop
        missed = shard.never_reported()
        if missed and not stopped:
            self.errors.append(f"collected, and never run: {some(missed)}")
        with _stopping_on_a_bad_file():
            unrun = self.left_out(shard), self.maybe_skipped(shard)
            shard.end = self.writer.finish(not (stopped or missed), *unrun)
        self.judge_lists(Results([shard]))
        if self.writer.path != self.path:
            self.warnings.append(f"another run has written {self.path} meanwhile")
            shard.path = self.writer.path
        crashed = [each.test for each in shard.tests if each.outcome == "crashed"]
        crashed += (r.test for r in shard.records if r.gating and r.status == "crashed")
        if crashed and exitstatus == pytest.ExitCode.OK:  # a plugin has called that a rerun
            self.errors.append(f"crashed: {some(sorted(set(crashed)))}")
        if self.errors and exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def left_out(self, shard: Shard) -> dict[str, list[str]]:
        """Each file that did not run whole, with those of this run's operators that it declares."""
        collected, root, ini = shard.selection, self.config.rootpath, self.config.getini
        in_part = {file_of(test) for test in collected.deselected}
        in_part |= {file_of(test) for test in collected.tests} - set(collected.files)
        whole, ops = set(collected.files) - in_part, {record.op for record in shard.records}
        found: dict[str, list[str]] = {name: [] for name in in_part}
        named = (
            name for each in ini("testpaths") for name in glob(each, root_dir=root, recursive=True)
        )
        roots = [root / name for name in named] or [root]
        for path in files_of(roots, ini("python_files"), ini("norecursedirs")):
            name = Path(os.path.relpath(path, root)).as_posix()
            if name not in whole and (declared := declared_among(ops, path)) is not None:
                found[name] = declared
        return dict(sorted(found.items()))

    def maybe_skipped(self, shard: Shard) -> list[str]:
        """A case that is skipped before its `setUp` may not have named its operator yet."""
        checked = {record.test for record in shard.records}
        unnamed = (each for each in shard.tests if each.outcome == "skipped" and not each.op)
        files = {file_of(each.test) for each in unnamed if each.test not in checked}
        names, root = self.settings.lists.names, self.config.rootpath
        return sorted({op for file in files for op in declared_among(names, root / file) or ()})

    def judge_lists(self, results: Results) -> None:
        """The rest of the judging is `optest gate`'s, which sees all the shards."""
        lists = self.settings.lists
        self.errors += map(str, passing_failures(lists, results))
        self.good_news += good_news(results, lists) + quiet_witnesses(results, lists)
        for fault in results.run.device.faults:
            (self.errors if fault.is_fatal else self.warnings).append(str(fault))
        if lists.waivers is not None:
            lines = self.errors if self.settings.strict else self.warnings
            lines += unwaived(lists.waivers, exemptions(results.records))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        """The causes come after pytest's line for each failed test, so they stay on the screen."""
        yield
        in_full = self.config.option.verbose > 0
        if self.shard and (lines := likely_causes(Results([self.shard]), in_full)):
            terminalreporter.section("optest: failures by likely cause")
            terminalreporter.line(printable("\n".join(lines)))

    @pytest.hookimpl(specname="pytest_terminal_summary")
    def pytest_terminal_summary_of_checks(self, terminalreporter: Any) -> None:
        if (shard := self.shard) is None:
            return
        terminalreporter.section(f"optest: {Results([shard]).title}")
        terminalreporter.line(status_table(shard.records) if shard.records else "No check ran.")
        if findings := findings_table(shard.records):
            effect = "they gate" if self.settings.strict else "--optest-strict makes them gate"
            terminalreporter.line(f"\nFindings that Paddle's own harness passes ({effect}):")
            terminalreporter.line(findings)
        in_full = self.config.option.verbose > 0
        for line in dropped_edges(shard.records, in_full) + defects_met(shard.records, in_full):
            terminalreporter.line(printable(line))
        for line in self.good_news:
            terminalreporter.line(printable(f"good news: {line}"), green=True)
        for warning in self.warnings:
            terminalreporter.line(f"warning: {warning}", yellow=True)
        for error in self.errors:
            terminalreporter.line(f"error: {error}", red=True)
        terminalreporter.line(f"Results: {shard.path}")


@contextmanager
def _stopping_on_a_bad_file() -> Iterator[None]:
    try:
        yield
    except BadFile as error:
        pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)


def _outcome(report: pytest.TestReport) -> str:
    return "xfailed" if hasattr(report, "wasxfail") and report.skipped else report.outcome
