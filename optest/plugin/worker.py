"""Where tests run: tell each `OpTest` which test it is, and put the records on pytest's report."""

import re
import time
from collections.abc import Generator, Sequence
from typing import Any

import msgspec
import pytest

from optest.errors import CaseError, CheckFailed, MachineFault
from optest.plugin.messenger import Messenger
from optest.plugin.options import rerun_command
from optest.records import COMPARED, Record
from optest.results.crash import Position
from optest.results.failure import describe_failure
from optest.settings import Settings
from optest.testing.running_test import RunningTest

_RUNNING = pytest.StashKey[RunningTest]()
_PADDLE_LOG_LINE = re.compile(
    r"^(?:[IW]\d{4} [\d:.]+ +\d+ \S+\] |WARNING: Logging before|.*--- Running PIR pass).*\n?", re.M
)


def op_test_class(item: pytest.Item | pytest.Collector) -> Any:
    """The item's class if it is an OpTest. `issubclass` would need Paddle to be imported."""
    cls = getattr(item, "cls", None)
    return cls if hasattr(cls, "_around_class_setup") else None


def test_id(item: pytest.Item) -> str:
    """The node id. pytest leaves out the name of a file that is outside its rootdir."""
    return item.path.name + item.nodeid if item.nodeid.startswith("::") else item.nodeid


class Worker:
    def __init__(self, config: pytest.Config, settings: Settings, messenger: Messenger) -> None:
        self.config = config
        self.settings = settings
        self.messenger = messenger

    def move_to(self, position: Position) -> None:
        if self.messenger.is_open:
            self.messenger.tell(msgspec.json.encode(position))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> Any:
        """`--dist loadscope` and `loadfile` would hand a crashed test out again, for ever."""
        if test_id(item) not in self.messenger.dead_tests:
            return None
        item.session._setupstate.teardown_exact(nextitem)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        test, timeout, started = test_id(item), self.settings.timeout, [time.monotonic()]

        def announce(record: Record | None) -> None:
            self.move_to(Position(test, timeout, time.monotonic() - started[0], record))

        def restart_the_clock() -> None:
            if watchdog := self.config.pluginmanager.getplugin("optest-timeout"):
                started[0] = time.monotonic()
                watchdog.restart()

        announce(None)
        if op_test_class(item) is None:
            return (yield)
        case = item.instance  # type: ignore[attr-defined]
        crashes = self.messenger.crashes.get(test, ())
        running = RunningTest(test, self.settings, crashes, announce)
        running.leave_a_run, running.restart_the_clock = lambda: announce(None), restart_the_clock
        item.stash[_RUNNING] = case._running = running
        running.fails_on_known = self.config.getoption("runxfail", False)
        running.has_fixtures = any(map(_is_of_a_user, getattr(item, "fixturenames", ())))
        if self.config.getoption("usepdb", False):
            running.observe = running.keep_for_the_debugger
        with case._around_class_setup():
            return (yield)

    def pytest_runtest_logfinish(self) -> None:
        self.move_to(Position())

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        is_subtest = call.start == 0  # pytest makes a report of each `self.subTest`, untimed
        if not self.messenger.is_open or (is_subtest and not report.failed):
            return report
        test = item.stash.get(_RUNNING, None) or RunningTest(test_id(item))
        if call.when == "call" and not is_subtest:
            _add_crashes(report, test)
        if report.failed:
            self.shorten(report, item, call)
        elif report.passed and call.when == "call":
            _mark_known(report, test)
        report.optest = {
            "test": test.id,
            "op": _operator_of(item, test),
            "error": _error_of(report, call),
            "machine_fault": bool(call.excinfo and call.excinfo.errisinstance(MachineFault)),
            "raised": _hides_an_error(report, item, call),
            "cut_short": report.failed and not (is_subtest or test.reached_its_end),
            # xdist sends one string fastest.
            "records": msgspec.json.encode([] if is_subtest else test.records).decode(),
        }
        if not is_subtest:
            if self.config.getoption("xmlpath", None):
                item.user_properties += _junit_properties(test.records)
            test.records.clear()
            test.failed.clear()
        return report

    def shorten(self, report: Any, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, MachineFault):
            report.longrepr = f"Fault of the machine: {error}"
        if isinstance(error, CheckFailed | CaseError) and not self.config.option.fulltrace:
            kind = "Mistake in the case: " if isinstance(error, CaseError) else ""
            report.longrepr = f"{kind}{error}\n\nRerun: {rerun_command(item)}"
            sections = ((title, _PADDLE_LOG_LINE.sub("", text)) for title, text in report.sections)
            report.sections = [(title, text) for title, text in sections if text.strip()]


def _junit_properties(records: Sequence[Record]) -> list[tuple[str, object]]:
    """What was compared, and what of that was wrong. A name comes once for each of its values."""
    made = [each for each in records if each.status in COMPARED]
    pairs = [("operator", each.op) for each in records]
    pairs += [("check", each.check) for each in made] + [("path", each.path) for each in made]
    wrong = (each for each in made if each.status == "known" or each.is_gating_failure)
    pairs += ((each.status, f"{each.check} on {each.path}") for each in wrong)
    return list(dict.fromkeys(pairs))


def _is_of_a_user(fixture: str) -> bool:
    return fixture != "request" and not fixture.startswith("_unittest_")


def _error_of(report: Any, call: pytest.CallInfo[None]) -> str:
    if isinstance(report.longrepr, tuple):  # a skip, with its file and line
        return str(report.longrepr[2]).removeprefix("Skipped: ")
    return call.excinfo.exconly() if call.excinfo else ""


def _hides_an_error(report: Any, item: pytest.Item, call: pytest.CallInfo[None]) -> bool:
    """`xfail` takes any exception for the expected one, even that of a misspelt name."""
    if not (op_test_class(item) and call.excinfo and hasattr(report, "wasxfail")):
        return False
    # pytest turns unittest's `expectedFailure` into a call of `xfail`, as a test may make itself.
    is_expected = getattr(item.function, "__unittest_expecting_failure__", False)  # type: ignore[attr-defined]
    return is_expected or not call.excinfo.errisinstance((CheckFailed, pytest.xfail.Exception))


def _operator_of(item: pytest.Item, test: RunningTest) -> str:
    if test.records:
        return test.records[-1].op
    case = op_test_class(item) and (getattr(item, "_instance", None) or op_test_class(item))
    return op if isinstance(op := getattr(case, "op_type", ""), str) else ""


def _mark_known(report: Any, test: RunningTest) -> None:
    """A test that met a known defect did not pass: pytest shows it as an expected failure."""
    if known := [record for record in test.records if record.status == "known"]:
        report.outcome = "skipped"
        report.wasxfail = "known: " + known[0].reason.partition("\n")[0]


def _add_crashes(report: Any, test: RunningTest) -> None:
    """A crash counts even if this attempt took another course, or if the test expects to fail."""
    test.records += [
        crash for crash in test.crashes if not any(map(crash.is_of_the_run, test.records))
    ]
    gating = [record for record in test.records if record.gating and record.status == "crashed"]
    if gating and not report.failed:
        report.outcome, report.longrepr = "failed", describe_failure([gating])
        vars(report).pop("wasxfail", None)
