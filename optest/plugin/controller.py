"""Where reports arrive: write the results file, judge the lists, and print the summary."""

import platform
from typing import Any

import msgspec
import pytest

from optest import __version__
from optest.errors import BadFile
from optest.lists.known import stale_entries
from optest.lists.waivers import unwaived
from optest.plugin.options import results_path
from optest.records import PATHS, Record
from optest.report.results import ResultsWriter
from optest.report.summary import findings_table, status_table
from optest.trial import Settings


class Controller:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.config = config
        self.settings = settings
        self.records: list[Record] = []
        self.writer: ResultsWriter | None = None  # until the first OpTest reports
        self.paddle_version = ""
        self.errors: list[str] = []
        self.warnings: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (attached := getattr(report, "optest", None)) is None:
            return
        records = msgspec.json.decode(attached["records"], type=list[Record])
        self.records += records
        lines = [{"type": "check", **vars(record)} for record in records]
        if report.when == "call" or not report.passed:
            lines.append({"type": "test", "test": attached["test"], "outcome": _outcome(report)})
        try:
            if self.writer is None:
                self.paddle_version = attached["build"]["paddle"]
                self.writer = ResultsWriter(results_path(self.config), self.run(attached["build"]))
            if lines:
                self.writer.add(lines)
        except BadFile as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)

    def run(self, build: dict[str, Any]) -> dict[str, Any]:
        settings = self.settings
        return {
            "optest": __version__,
            "python": platform.python_version(),
            "seed": settings.seed,
            "place": settings.place,
            "pir": settings.pir,
            "paths": settings.paths,
            **build,
        }

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if self.writer is None:
            return
        ended = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        complete = ended and not (session.shouldfail or session.shouldstop)
        self.writer.finish(complete)
        self.judge_lists(all_tests=complete and not self.is_filtered())
        if self.errors and exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def judge_lists(self, all_tests: bool) -> None:
        lists = self.settings.lists
        all_paths = set(self.settings.paths) == set(PATHS) and self.settings.pir != "off"
        for entries in (lists.known_failures, lists.limitations):
            self.errors += stale_entries(
                entries, self.records, self.paddle_version, all_tests, all_paths
            )
        if lists.waivers is not None:
            lines = self.errors if self.settings.strict else self.warnings
            lines += unwaived(lists.waivers, self.records)

    def is_filtered(self) -> bool:
        filters = ("keyword", "markexpr", "deselect", "lf", "stepwise")
        names_tests = any("::" in argument for argument in self.config.args)
        return names_tests or any(self.config.getoption(name, None) for name in filters)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.writer is None:
            return
        terminalreporter.section(f"optest: Paddle {self.paddle_version} on {self.settings.place}")
        terminalreporter.line(status_table(self.records) if self.records else "No check ran.")
        if findings := findings_table(self.records):
            effect = "they gate" if self.settings.strict else "--optest-strict makes them gate"
            terminalreporter.line(f"\nFindings that Paddle's own harness passes ({effect}):")
            terminalreporter.line(findings)
        for warning in self.warnings:
            terminalreporter.line(f"warning: {warning}", yellow=True)
        for error in self.errors:
            terminalreporter.line(f"error: {error}", red=True)
        terminalreporter.line(f"Results: {self.writer.path}")


def _outcome(report: pytest.TestReport) -> str:
    return "xfailed" if hasattr(report, "wasxfail") and report.skipped else report.outcome
